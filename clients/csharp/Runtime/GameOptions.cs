#nullable enable
using System;
using System.Diagnostics;

namespace Dormouse
{
    public sealed class GameOptions
    {
        /// <summary>Your client's version, for the world's <c>min_version</c>.</summary>
        public string? Version { get; set; }

        /// <summary>False asks for JSON frames, which are larger and easier to read.</summary>
        public bool Binary { get; set; } = true;

        /// <summary>An earlier <c>game.Content.ToString()</c>. If the world is the same, its definitions are not sent again.</summary>
        public string? CachedContent { get; set; }

        /// <summary>Milliseconds from any start, which never go back.</summary>
        public Func<double> Clock { get; set; } = () => Stopwatch.GetTimestamp() * 1000.0 / Stopwatch.Frequency;
    }
}
