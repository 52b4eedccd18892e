#nullable enable
using System;

namespace Dormouse
{
    /// <summary>Something that the server asks of this client: a trade, or a script's <c>ask</c>. Only the first answer counts.</summary>
    public sealed class Question
    {
        private readonly Action<Json> send;

        internal Question(Json message, Entity? from, double now, Action<Json> send)
        {
            (Action, Args, From, this.send) = (message["action"].AsString() ?? "", message["args"], from, send);
            Deadline = now + message["ms"].AsDouble(double.PositiveInfinity);
        }

        public string Action { get; }

        public Json Args { get; }

        /// <summary>Who asks, if in view.</summary>
        public Entity? From { get; }

        /// <summary>When the server stops waiting, as <see cref="Game.Now"/>.</summary>
        public double Deadline { get; }

        /// <summary>True once answered or withdrawn, or once the connection that asked it has gone.</summary>
        public bool Closed { get; internal set; }

        /// <summary>Why it was withdrawn: <c>timed_out</c>, <c>cancelled</c>, <c>ended</c> or <c>disconnected</c>.</summary>
        public string? Reason { get; internal set; }

        /// <summary>The value is what the script's <c>ask</c> returns.</summary>
        public void Accept(Json? value = null) => Answer(new Json { ["type"] = "accepted", ["value"] = value ?? Json.Null });

        public void Refuse(string? reason = null) => Answer(new Json { ["type"] = "refused", ["reason"] = reason });

        private void Answer(Json answer)
        {
            if (Closed) return;
            Closed = true;
            send(answer);
        }
    }
}
