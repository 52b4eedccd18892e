#nullable enable
using System;

namespace Dormouse
{
    /// <summary>Where an entity is shown. Each leg starts from wherever the last had got to, so uneven messages cause no jumps.</summary>
    internal sealed class Glide
    {
        /// <summary>Bridges the moment between one step's end and the message for the next, so that a walk does not flicker.</summary>
        private const double StrideGapMs = 70;

        /// <summary>One that is shown further than this from its new tile jumps there.</summary>
        private const double LongestGlide = 3;

        private (float X, float Y) from, to;
        private double start;

        /// <summary>When the present leg ends.</summary>
        public double End { get; private set; } = double.NegativeInfinity;

        /// <summary>The way it faces during a step that the server has not yet confirmed.</summary>
        public string? GuessedFacing { get; set; }

        public void Head(Tile tile, double ms, double now)
        {
            var shown = At(now);
            to = (tile.X, tile.Y);
            var jumps = ms == 0 || Math.Sqrt(Math.Pow(shown.X - to.X, 2) + Math.Pow(shown.Y - to.Y, 2)) > LongestGlide;
            (from, start, End, GuessedFacing) = (jumps ? to : shown, now, ms == 0 ? double.NegativeInfinity : now + ms, null);
        }

        public (float X, float Y) At(double now)
        {
            if (now >= End) return to;
            var part = (float)Math.Max(0, (now - start) / (End - start));
            return (from.X + (to.X - from.X) * part, from.Y + (to.Y - from.Y) * part);
        }

        public bool IsMoving(double now) => now < End + StrideGapMs;
    }
}
