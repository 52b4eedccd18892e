#nullable enable
using System;

namespace Dormouse
{
    /// <summary>Why something was not done. Branch on <see cref="Reason"/>, and show the message.</summary>
    public sealed class Refusal : Exception
    {
        public Refusal(string reason, string message, Exception? cause = null) : base(message, cause) => Reason = reason;

        /// <summary>A stable word, such as <c>too_far</c>.</summary>
        public string Reason { get; }

        /// <summary>Tells apart the causes of one reason, such as <c>declined</c> and <c>timed_out</c>.</summary>
        public string? Detail { get; private set; }

        /// <summary>With <c>outdated</c>: where to get a newer client.</summary>
        public string? UpdateUrl { get; private set; }

        internal static Refusal Of(Json body, string otherwise = "") =>
            new Refusal(body["reason"].AsString() ?? "unavailable", body["message"].AsString() ?? otherwise)
            {
                Detail = body["detail"].AsString(),
                UpdateUrl = body["update_url"].AsString(),
            };

        internal static Refusal Disconnected(Exception? cause = null) =>
            new Refusal("disconnected", "There is no connection to the server.", cause);
    }
}
