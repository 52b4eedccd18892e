// Draws Tiled maps and entities on a 2D canvas, for the game page and the console.
//
//   const map = await TileMap.load(await (await fetch(zone.map)).json());
//   const sprites = Object.assign(await Sprites.load(), { templates: content.templates });
//   const camera = Object.assign(new Camera(canvas), map.grid.toPixel(30, 40), { zoom: 3 });
//
//   camera.resize();
//   map.drawGround(context, camera, now);
//   for (const prop of map.propsInView(camera)) prop.draw(context, now); // better: among the entities, by `depth`
//   for (const entity of backToFront) {
//     const sprite = sprites.of(entity);
//     drawSprite(context, sprite, spriteBox(sprite, map.grid, entity), { now, facing: entity.state.move?.facing });
//   }
//   map.drawAbove(context, camera, now);
//
//   const tile = map.grid.toTile(camera.under(pointerEvent));
export { Camera } from "./camera.js";
export { Grid } from "./grid.js";
export { Sprites, drawSprite, spriteBox, spriteIcon } from "./sprites.js";
export { TileMap } from "./tilemap.js";
