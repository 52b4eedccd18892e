#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Dormouse
{
    /// <summary>A window that a script shows.</summary>
    public sealed class Panel
    {
        internal Panel(Json message)
        {
            (Name, From) = (message["name"].AsString() ?? "", message["from"].AsString() ?? "");
            Title = message["title"].AsString();
            Body = PanelElement.All(message["body"], new List<PanelElement>(), Enumerable.Empty<PanelElement>());
        }

        /// <summary>A later panel of the same name replaces it.</summary>
        public string Name { get; }

        /// <summary>The id of the entity that its buttons ask.</summary>
        public string From { get; }

        public string? Title { get; }

        public IReadOnlyList<PanelElement> Body { get; }

        /// <summary>Every element at any depth, in order.</summary>
        public IEnumerable<PanelElement> Elements => Body.SelectMany(element => element.AndAllWithin);
    }

    /// <summary>One part of a panel.</summary>
    public sealed class PanelElement
    {
        private static readonly string[] Kinds =
            { "button", "input", "choice", "text", "item", "bar", "picture", "column", "row", "list", "tabs", "tab" };

        private readonly IEnumerable<PanelElement> inScope;

        /// <param name="data">As the server sent it.</param>
        /// <param name="own">The inputs of the nearest form, tab or panel, which fills up as that is read.</param>
        /// <param name="outer">Those of the panel around a tab.</param>
        private PanelElement(Json data, List<PanelElement> own, IEnumerable<PanelElement> outer)
        {
            Data = data.Kind == JsonKind.String ? new Json { ["text"] = data } : data;
            Kind = Kinds.FirstOrDefault(Data.Has) ?? "";
            Value = Data.Find("value") ?? (Data["type"].AsString() == "bool" ? false : Data["options"][0]);
            if (Kind == "input" || Kind == "choice") own.Add(this);
            if (Kind == "tab") (own, outer) = (new List<PanelElement>(), outer.Concat(own));
            if (Kind == "row" && IsForm(Data)) (own, outer) = (new List<PanelElement>(), Enumerable.Empty<PanelElement>());
            inScope = outer.Concat(own);
            Children = All(Data[Kind == "tab" ? "body" : Kind], own, outer);
        }

        /// <summary>The key that says what it is, such as <c>text</c>, <c>row</c> or <c>button</c>. Empty for one that is not known.</summary>
        public string Kind { get; }

        /// <summary>That key's string: the words of a text, a button or a tab, or the name of an item or an input.</summary>
        public string Text => Data[Kind].AsString() ?? "";

        /// <summary>All its keys, such as <c>count</c>, <c>options</c> or <c>disabled</c>.</summary>
        public Json Data { get; }

        /// <summary>What a <c>row</c>, <c>column</c>, <c>list</c>, <c>tabs</c> or <c>tab</c> holds.</summary>
        public IReadOnlyList<PanelElement> Children { get; }

        /// <summary>For an <c>input</c> or a <c>choice</c>, set it to what the player enters. A null one is not sent.</summary>
        public Json Value { get; set; }

        /// <summary>For a button, the inputs that it sends: those of its row, or else of its tab and panel.</summary>
        public IEnumerable<PanelElement> Inputs =>
            inScope.Where(input => !Data.Has("inputs") || Data["inputs"].Items.Contains(input.Text));

        internal IEnumerable<PanelElement> AndAllWithin => Children.SelectMany(child => child.AndAllWithin).Prepend(this);

        internal static List<PanelElement> All(Json parts, List<PanelElement> own, IEnumerable<PanelElement> outer) =>
            parts.Items.Select(part => new PanelElement(part, own, outer)).ToList();

        internal Json Arguments()
        {
            var args = Data["args"].Copy();
            foreach (var input in Inputs.Where(input => !input.Value.IsNull)) args[input.Text] = input.Value;
            return args;
        }

        private static bool IsForm(Json row) => Holds(row, "button") && (Holds(row, "input") || Holds(row, "choice"));

        private static bool Holds(Json part, string kind) =>
            part.Has(kind) || part["row"].Items.Concat(part["column"].Items).Any(inner => Holds(inner, kind));
    }
}
