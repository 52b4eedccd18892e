#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Dormouse
{
    /// <summary>The client's copy of one entity, which the library keeps current.</summary>
    public sealed class Entity
    {
        private readonly Func<Json> content;
        private readonly EventLoop loop;

        internal Entity(string id, Func<Json> content, EventLoop loop) => (Id, this.content, this.loop) = (id, content, loop);

        public string Id { get; }

        public string Template { get; internal set; } = "";

        /// <summary>Where the server has it. During a step, this is already the step's end.</summary>
        public Tile Tile { get; internal set; }

        /// <summary>A field for each behavior with something to show, and for each property. Do not change it.</summary>
        public Json State { get; internal set; } = new Json();

        /// <summary>False once it has left the view. Its other values are then the last that were seen.</summary>
        public bool InView { get; internal set; }

        /// <summary>Its template's definition.</summary>
        public Json Definition => content()["templates"][Template];

        /// <summary>The interactions that it takes now.</summary>
        public IEnumerable<string> Offers => State["interaction"]["offers"].Items.Select(offer => offer.AsString() ?? "");

        /// <summary>The way to draw it facing, such as <c>northeast</c>.</summary>
        public string Facing => Glide.GuessedFacing ?? State["move"]["facing"].AsString() ?? "south";

        /// <summary>Where to draw it now, in tiles and fractions of one.</summary>
        public (float X, float Y) Position => Glide.At(loop.Now);

        public bool IsMoving => Glide.IsMoving(loop.Now);

        internal Glide Glide { get; } = new Glide();

        /// <summary>A value by path, such as <c>health.current</c>: from its state, else its template.</summary>
        public Json Get(string path) =>
            State.Find(path) ?? Definition["properties"][path].Find("default") ?? Definition["behaviors"].Find(path) ?? Json.Null;
    }
}
