#nullable enable
using System;

namespace Dormouse
{
    /// <summary>A place on a map. (0, 0) is the top left, so Y grows downwards.</summary>
    public readonly struct Tile : IEquatable<Tile>
    {
        private static readonly string?[] Facings =
            { "northwest", "north", "northeast", "west", null, "east", "southwest", "south", "southeast" };

        public readonly int X, Y;

        public Tile(int x, int y) => (X, Y) = (x, y);

        public static bool operator ==(Tile a, Tile b) => a.Equals(b);

        public static bool operator !=(Tile a, Tile b) => !a.Equals(b);

        /// <summary>The larger of the two axis distances.</summary>
        public int Distance(Tile to) => Math.Max(Math.Abs(X - to.X), Math.Abs(Y - to.Y));

        public Tile Offset(int dx, int dy) => new Tile(X + dx, Y + dy);

        public bool Equals(Tile other) => X == other.X && Y == other.Y;

        public override bool Equals(object? other) => other is Tile tile && Equals(tile);

        public override int GetHashCode() => HashCode.Combine(X, Y);

        public override string ToString() => $"({X}, {Y})";

        internal static Tile Of(Json json) => new Tile(json["x"].AsInt(), json["y"].AsInt());

        internal Json ToJson() => new Json { ["x"] = X, ["y"] = Y };

        internal double StraightDistance(Tile to) => Math.Sqrt(Math.Pow(X - to.X, 2) + Math.Pow(Y - to.Y, 2));

        /// <summary>Null for this same tile.</summary>
        internal string? Facing(Tile to) => Facings[Math.Sign(to.Y - Y) * 3 + Math.Sign(to.X - X) + 4];
    }
}
