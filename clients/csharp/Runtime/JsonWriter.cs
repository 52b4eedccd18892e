#nullable enable
using System.Globalization;
using System.Linq;
using System.Text;

namespace Dormouse
{
    internal static class JsonWriter
    {
        // A player's own culture may write 1,5 or use another minus sign.
        private static readonly CultureInfo Culture = CultureInfo.InvariantCulture;

        public static string Write(Json json) => json.Kind switch
        {
            JsonKind.Bool => json.AsBool() ? "true" : "false",
            JsonKind.Number => json.IsWhole ? json.AsLong().ToString(Culture) : json.AsDouble().ToString("R", Culture),
            JsonKind.String => Quote(json.AsString()!),
            JsonKind.Array => $"[{string.Join(",", json.Items.Select(Write))}]",
            JsonKind.Object => "{" + string.Join(",", json.Fields.Select(it => $"{Quote(it.Key)}:{Write(it.Value)}")) + "}",
            _ => "null",
        };

        private static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            foreach (var letter in text)
            {
                if (letter < ' ') quoted.Append("\\u").Append(((int)letter).ToString("x4", Culture));
                else quoted.Append(letter == '"' || letter == '\\' ? "\\" : "").Append(letter);
            }
            return quoted.Append('"').ToString();
        }
    }
}
