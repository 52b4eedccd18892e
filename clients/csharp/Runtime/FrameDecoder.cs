#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Dormouse
{
    /// <summary>One message from the server. A move has no JSON, so that a crowd's steps make no garbage.</summary>
    internal readonly struct Message
    {
        public readonly string Type, Id;
        public readonly Tile Tile;
        public readonly long Ms;
        public readonly Json Json;

        public Message(Json json) => (Type, Id, Tile, Ms, Json) =
            (json["type"].AsString() ?? "", json["id"].AsString() ?? "", Tile.Of(json), json["ms"].AsLong(), json);

        public Message(string id, Tile to, long ms) => (Type, Id, Tile, Ms, Json) = ("move", id, to, ms, Json.Null);
    }

    /// <summary>Reads the frames of one connection, in JSON or either binary subprotocol.</summary>
    internal sealed class FrameDecoder
    {
        public const string BinaryProtocol = "dormouse.binary.2";

        private const int JsonOp = 8, NameOp = 9, PlaceOp = 10, PaceOp = 11, TrackOp = 12;
        private static readonly int[] StepX = { 0, 1, 1, 1, 0, -1, -1, -1 }, StepY = { -1, -1, 0, 1, 1, 1, 0, -1 };
        private static readonly Encoding Utf8 = new UTF8Encoding(false, throwOnInvalidBytes: true);

        private readonly Dictionary<long, Slot> slots = new Dictionary<long, Slot>();
        private byte[] bytes = Array.Empty<byte>();
        private int at;

        /// <summary>Throws a <see cref="FormatException"/> if the stream is broken.</summary>
        public List<Message> Decode(byte[] frame, bool binary)
        {
            (bytes, at) = (frame, 0);
            if (!binary) return Json.Parse(Text(frame.Length)).Items.Select(json => new Message(json)).ToList();
            var messages = new List<Message>();
            while (at < bytes.Length)
            {
                if (Record() is Message message) messages.Add(message);
            }
            return messages;
        }

        private Message? Record()
        {
            var head = Number();
            var (op, n) = ((int)(head & 15), head >> 4);
            if (op == JsonOp) return new Message(Json.Parse(Text(n)));
            if (!slots.TryGetValue(n, out var slot) && (op == TrackOp || op == NameOp && n == slots.Count)) slots[n] = slot = new Slot();
            if (op > TrackOp || slot == null) throw new FormatException($"Record {op} of slot {n} is not known.");
            switch (op)
            {
                case NameOp:
                    (slot.Id, slot.Tile, slot.Straight, slot.Diagonal) = (Text(Number()), default, 0, 0);
                    return null;
                case TrackOp:
                    slot.Tile = new Tile((int)Number(), (int)Number());
                    (slot.Straight, slot.Diagonal, slot.Id) = (Number(), Number(), Text(Number()));
                    return null;
                case PaceOp:
                    (slot.Straight, slot.Diagonal) = (Number(), Number());
                    return null;
                case PlaceOp:
                    slot.Tile = new Tile((int)Number(), (int)Number());
                    return new Message(slot.Id, slot.Tile, Number());
                default:
                    slot.Tile = slot.Tile.Offset(StepX[op], StepY[op]);
                    return new Message(slot.Id, slot.Tile, op % 2 == 0 ? slot.Straight : slot.Diagonal);
            }
        }

        private long Number()
        {
            var number = 0L;
            for (var shift = 0; shift < 56 && at < bytes.Length; shift += 7)
            {
                number |= (long)(bytes[at] & 127) << shift;
                if (bytes[at++] < 128) return number;
            }
            throw new FormatException("A number has no end.");
        }

        private string Text(long length)
        {
            if (length > bytes.Length - at) throw new FormatException("The frame ends inside a text.");
            at += (int)length;
            try
            {
                return Utf8.GetString(bytes, at - (int)length, (int)length);
            }
            catch (ArgumentException error)
            {
                throw new FormatException("A text is not UTF-8.", error);
            }
        }

        private sealed class Slot
        {
            public string Id = "";
            public Tile Tile;
            public long Straight, Diagonal;
        }
    }
}
