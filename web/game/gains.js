import { bagOf, equippedOf, totals } from "./items.js";
import { skillsOf } from "./skills.js";
import { title } from "./words.js";

/** @import { Table } from "./play.js" */

/** Tells the player of new items, new levels and death. @param {Table} table */
export function announceGains({ game, scene, notices, sound }) {
  const { me } = game;
  const look = () => ({
    items: totals([...bagOf(me), ...equippedOf(me)]),
    skills: skillsOf(me),
  });
  let before = look();
  game.on("appear", (entity) => entity === me && (before = look()));
  game.on("update", (entity) => {
    if (entity !== me) return;
    const after = look();
    for (const [item, count] of after.items) {
      const gained = count - (before.items.get(item) ?? 0);
      if (gained <= 0) continue;
      scene.effects.float(me, `+${gained} ${title(item)}`, "#ffe27a");
      sound.event("gain");
    }
    for (const [skill, { level }] of Object.entries(after.skills)) {
      if (level <= (before.skills[skill]?.level ?? 1)) continue;
      notices.show(`${title(skill)} is now level ${level}!`);
      sound.event("level");
    }
    before = after;
  });
  game.on("die", (entity) => entity === me && notices.show("You have fallen.", "bad"));
}
