#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Dormouse
{
    public enum JsonKind { Null, Bool, Number, String, Array, Object }

    /// <summary>
    /// <summary>A JSON value. Reading never throws: what is missing, or of another kind, gives <see cref="Null"/> or a default.</summary>
    /// <summary>Make an object with <c>new Json { ["item"] = "log", ["count"] = 3 }</c>.</summary>
    /// </summary>
    public sealed class Json : IEquatable<Json>
    {
        public static readonly Json Null = new Json(null);

        private static readonly Dictionary<string, Json> NoFields = new Dictionary<string, Json>();

        private readonly object? value;

        /// <summary>An empty object.</summary>
        public Json() : this(new Dictionary<string, Json>()) { }

        private Json(object? value) => this.value = value;

        public static Json Array(params Json?[] items) => Array(items.AsEnumerable());

        public static Json Array(IEnumerable<Json?> items) => new Json(items.Select(item => item ?? Null).ToList());

        /// <summary>Throws a <see cref="FormatException"/> if the text is not one JSON value.</summary>
        public static Json Parse(string text) => JsonReader.Read(text);

        public static implicit operator Json(string? text) => text == null ? Null : new Json(text);

        public static implicit operator Json(bool truth) => new Json(truth);

        public static implicit operator Json(long number) => new Json(number);

        public static implicit operator Json(double number) =>
            double.IsFinite(number) ? new Json(number) : throw new ArgumentException($"JSON has no {number}.");

        public JsonKind Kind => value switch
        {
            null => JsonKind.Null,
            bool _ => JsonKind.Bool,
            string _ => JsonKind.String,
            List<Json> _ => JsonKind.Array,
            Dictionary<string, Json> _ => JsonKind.Object,
            _ => JsonKind.Number,
        };

        public bool IsNull => value == null;

        /// <summary>An array's items.</summary>
        public IReadOnlyList<Json> Items => value as IReadOnlyList<Json> ?? System.Array.Empty<Json>();

        /// <summary>An object's fields.</summary>
        public IReadOnlyDictionary<string, Json> Fields => value as Dictionary<string, Json> ?? NoFields;

        public Json this[int index] => index >= 0 && index < Items.Count ? Items[index] : Null;

        public Json this[string key]
        {
            get => Fields.TryGetValue(key, out var field) ? field : Null;
            set
            {
                if (!(this.value is Dictionary<string, Json> fields))
                    throw new InvalidOperationException($"Only an object has fields, and this is a JSON {Kind}.");
                fields[key] = value ?? Null;
            }
        }

        public bool Has(string key) => Fields.ContainsKey(key);

        public string? AsString() => value as string;

        public bool AsBool(bool otherwise = false) => value as bool? ?? otherwise;

        public double AsDouble(double otherwise = 0) => value as double? ?? value as long? ?? otherwise;

        /// <summary>Counts and dates need this: they can pass the range of an int.</summary>
        public long AsLong(long otherwise = 0) => value as long? ?? (long?)(value as double?) ?? otherwise;

        public int AsInt(int otherwise = 0) => (int)Math.Clamp(AsLong(otherwise), int.MinValue, int.MaxValue);

        /// <summary>The value at a dotted path such as <c>health.current</c>, or null if there is none.</summary>
        public Json? Find(string path)
        {
            var at = this;
            foreach (var key in path.Split('.'))
            {
                if (!at.Fields.TryGetValue(key, out at)) return null;
            }
            return at;
        }

        public bool Equals(Json? other) => Kind == other?.Kind && Kind switch
        {
            JsonKind.Number => value is long && other.value is long ? value.Equals(other.value) : AsDouble() == other.AsDouble(),
            JsonKind.Array => Items.SequenceEqual(other.Items),
            JsonKind.Object => Fields.Count == other.Fields.Count
                && Fields.All(field => other.Has(field.Key) && field.Value.Equals(other[field.Key])),
            _ => Equals(value, other.value),
        };

        public override bool Equals(object? other) => Equals(other as Json);

        public override int GetHashCode() => HashCode.Combine(Kind, AsString(), AsDouble());

        /// <summary>The value as JSON text.</summary>
        public override string ToString() => JsonWriter.Write(this);

        internal static Json ParseOrNull(string text)
        {
            try
            {
                return Parse(text);
            }
            catch (FormatException)
            {
                return Null;
            }
        }

        internal bool IsWhole => value is long;

        internal void Remove(string key) => (value as Dictionary<string, Json>)?.Remove(key);

        /// <summary>A new object with the same fields.</summary>
        internal Json Copy() => new Json(new Dictionary<string, Json>(Fields));
    }
}
