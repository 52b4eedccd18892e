#nullable enable
using System;
using System.Collections.Generic;

namespace Dormouse
{
    /// <summary>A zone's walls, levels and slopes, with the server's rule for a step.</summary>
    public sealed class Terrain
    {
        private readonly bool[] blocked, slopes;
        private readonly int[] levels;
        private readonly IReadOnlyDictionary<Tile, Json> painted;

        /// <param name="map">The zone's Tiled map.</param>
        /// <param name="painted">The latest change to each painted tile. More may come.</param>
        internal Terrain(Json map, IReadOnlyDictionary<Tile, Json> painted)
        {
            (Width, Height, this.painted) = (map["width"].AsInt(), map["height"].AsInt(), painted);
            var runs = map["dormouse"];
            blocked = Expand(runs["blocked"], value => value.AsBool(value.AsInt() != 0));
            slopes = Expand(runs["slopes"], value => value.AsBool(value.AsInt() != 0));
            levels = Expand(runs["levels"], value => value.AsInt());
        }

        public int Width { get; }

        public int Height { get; }

        public bool Contains(Tile tile) => tile.X >= 0 && tile.Y >= 0 && tile.X < Width && tile.Y < Height;

        /// <summary>On the map, and no wall.</summary>
        public bool IsOpen(Tile tile) => Contains(tile) && !(Painted(tile)?["blocked"].AsBool() ?? blocked[Index(tile)]);

        public int Level(Tile tile) => Contains(tile) ? Painted(tile)?["level"].AsInt() ?? levels[Index(tile)] : 0;

        public bool IsSlope(Tile tile) => Contains(tile) && (Painted(tile)?["slope"].AsBool() ?? slopes[Index(tile)]);

        /// <summary>Whether one step leads there. <paramref name="solid"/> says which tiles entities block.</summary>
        public bool CanStep(Tile from, Tile to, Func<Tile, bool>? solid = null)
        {
            if (from.Distance(to) != 1 || !IsOpen(to) || solid?.Invoke(to) == true) return false;
            var rise = Math.Abs(Level(to) - Level(from));
            if (from.X == to.X || from.Y == to.Y) return rise == 0 || rise == 1 && (IsSlope(from) || IsSlope(to));
            return rise == 0 && CanStep(from, new Tile(to.X, from.Y), solid) && CanStep(from, new Tile(from.X, to.Y), solid);
        }

        /// <summary>Whether one can ask things of an entity on <paramref name="target"/>, which may be solid or in a wall.</summary>
        public bool InReach(Tile from, Tile target, Func<Tile, bool>? solid = null)
        {
            if (from.Distance(target) != 1) return from == target;
            var (start, end) = IsOpen(target) ? (from, target) : (target, from);
            return CanStep(start, end, tile => tile != end && solid?.Invoke(tile) == true);
        }

        private Json? Painted(Tile tile) => painted.GetValueOrDefault(tile);

        private int Index(Tile tile) => tile.Y * Width + tile.X;

        /// <summary>From <c>[value, count, value, count, ...]</c>.</summary>
        private T[] Expand<T>(Json runs, Func<Json, T> read)
        {
            var cells = new T[Width * Height];
            for (int run = 0, at = 0; run < runs.Items.Count; at += runs[run + 1].AsInt(), run += 2)
                Array.Fill(cells, read(runs[run]), at, runs[run + 1].AsInt());
            return cells;
        }
    }
}
