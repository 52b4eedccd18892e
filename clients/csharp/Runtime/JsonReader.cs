#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Dormouse
{
    /// <summary>Unity has no JSON library for values of unknown shape, and this package has no dependencies.</summary>
    internal sealed class JsonReader
    {
        private const int MaxDepth = 256;

        private readonly string text;
        private int at;

        private JsonReader(string text) => this.text = text;

        public static Json Read(string text)
        {
            var reader = new JsonReader(text);
            var value = reader.Value(0);
            reader.SkipSpace();
            return reader.at == text.Length ? value : throw reader.Expected("the end");
        }

        private Json Value(int depth)
        {
            if (depth > MaxDepth) throw Expected($"no more than {MaxDepth} levels");
            if (Take("{")) return Object(depth);
            if (Take("[")) return Array(depth);
            if (Take("\"")) return String();
            if (Take("true")) return true;
            if (Take("false")) return false;
            return Take("null") ? Json.Null : Number();
        }

        private Json Object(int depth)
        {
            var fields = new Json();
            if (Take("}")) return fields;
            do
            {
                Require("\"");
                var key = String();
                Require(":");
                fields[key] = Value(depth + 1);
            } while (Take(","));
            Require("}");
            return fields;
        }

        private Json Array(int depth)
        {
            var items = new List<Json>();
            if (Take("]")) return Json.Array(items);
            do items.Add(Value(depth + 1));
            while (Take(","));
            Require("]");
            return Json.Array(items);
        }

        private string String()
        {
            StringBuilder? unescaped = null;
            for (var start = at; ;)
            {
                var letter = Next();
                if (letter == '"')
                    return unescaped?.Append(text, start, at - 1 - start).ToString() ?? text[start..(at - 1)];
                if (letter < ' ') throw Expected("an escape");
                if (letter != '\\') continue;
                (unescaped ??= new StringBuilder()).Append(text, start, at - 1 - start).Append(Escape());
                start = at;
            }
        }

        private char Escape()
        {
            var letter = Next();
            var simple = "\"\\/bfnrt".IndexOf(letter);
            if (simple >= 0) return "\"\\/\b\f\n\r\t"[simple];
            if (letter != 'u' || at + 4 > text.Length) throw Expected("an escape");
            at += 4;
            return (char)ushort.Parse(text.AsSpan(at - 4, 4), NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture);
        }

        private Json Number()
        {
            var start = at;
            while (at < text.Length && "0123456789+-.eE".IndexOf(text[at]) >= 0) at++;
            var digits = text.AsSpan(start, at - start);
            var culture = CultureInfo.InvariantCulture;
            if (long.TryParse(digits, NumberStyles.AllowLeadingSign, culture, out var whole)) return whole;
            if (double.TryParse(digits, NumberStyles.Float, culture, out var real) && double.IsFinite(real)) return real;
            throw Expected("a value");
        }

        private char Next() => at < text.Length ? text[at++] : throw Expected("more");

        private void SkipSpace()
        {
            while (at < text.Length && " \t\r\n".IndexOf(text[at]) >= 0) at++;
        }

        private bool Take(string token)
        {
            SkipSpace();
            if (string.CompareOrdinal(text, at, token, 0, token.Length) != 0) return false;
            at += token.Length;
            return true;
        }

        private void Require(string token)
        {
            if (!Take(token)) throw Expected(token);
        }

        private FormatException Expected(string what) => new FormatException($"JSON: expected {what} at character {at}.");
    }
}
