#nullable enable
using System.Collections.Generic;

namespace Dormouse
{
    /// <summary>A tile that a script has changed.</summary>
    public readonly struct PaintedTile
    {
        public readonly string Layer;
        public readonly Tile Tile;

        /// <summary>As in the map's layers, with Tiled's bits for flipping. 0 is no tile.</summary>
        public readonly uint Gid;

        internal PaintedTile(Json json) => (Layer, Tile, Gid) = (json["layer"].AsString() ?? "", Tile.Of(json), (uint)json["gid"].AsLong());
    }

    /// <summary>The player's stay in one zone.</summary>
    public sealed class Zone
    {
        private readonly Dictionary<Tile, Json> ground = new Dictionary<Tile, Json>();
        private readonly Dictionary<(string, Tile), PaintedTile> painted = new Dictionary<(string, Tile), PaintedTile>();

        internal Zone(Json message)
        {
            (Name, MapPath) = (message["name"].AsString() ?? "", message["map"].AsString() ?? "");
            (Width, Height) = (message["width"].AsInt(), message["height"].AsInt());
        }

        public string Name { get; }

        public int Width { get; }

        public int Height { get; }

        /// <summary>The zone as Tiled JSON, without its painted tiles. Null while it loads.</summary>
        public Json? Map { get; private set; }

        /// <summary>Null while the map loads.</summary>
        public Terrain? Terrain { get; private set; }

        /// <summary>To draw in place of the map's own.</summary>
        public IReadOnlyCollection<PaintedTile> Painted => painted.Values;

        /// <summary>It changes when the map does.</summary>
        internal string MapPath { get; }

        internal bool MapWasTried { get; set; }

        internal void Take(Json map) => (Map, Terrain, MapWasTried) = (map, new Terrain(map, ground), true);

        internal PaintedTile Paint(Json change)
        {
            var tile = new PaintedTile(change);
            ground[tile.Tile] = change;
            return painted[(tile.Layer, tile.Tile)] = tile;
        }
    }
}
