#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Dormouse
{
    internal interface IConnectionOwner
    {
        Json Hello();

        /// <summary>One frame.</summary>
        void Receive(List<Message> messages);

        /// <summary>Whether to try again after this error from the server.</summary>
        bool MayRetry(Refusal why);

        /// <summary>Whether a change of socket would interrupt nothing.</summary>
        bool IsIdle { get; }

        /// <summary>The socket dropped, and another will be tried.</summary>
        void Lost();

        /// <summary>For good. Null after a close.</summary>
        void Ended(Refusal? why);
    }

    /// <summary>A socket that pairs requests with answers, and replaces itself when it drops.</summary>
    internal sealed class Connection
    {
        private const double FirstRetryMs = 250, LongestRetryMs = 8000, GoodbyeMs = 2000;

        /// <summary>A connection that lasted this long was sound, so the backoff starts over.</summary>
        private const double StableMs = 10_000;

        /// <summary>After two such spans with no frame the server is asked for a sign of life, and after a third it is given up.</summary>
        private const double SilenceMs = 8000;

        /// <summary>How often it looks for a quiet moment to move to its zone's own node.</summary>
        private const double MoveAfterMs = 1000;

        /// <summary>A game that is paused does not poll. Past this much, a fresh picture is cheaper than the backlog.</summary>
        private const long MaxBacklogBytes = 32 << 20;

        private readonly Dictionary<long, TaskCompletionSource<Json>> pending = new Dictionary<long, TaskCompletionSource<Json>>();
        private readonly Random chance = new Random(Guid.NewGuid().GetHashCode());
        private readonly Server server;
        private readonly bool binary;
        private readonly EventLoop loop;
        private readonly IConnectionOwner owner;
        private Attempt? attempt;

        /// <summary>During a move to another node: the socket that is being opened, and then the one that was given up.</summary>
        private Attempt? spare;

        /// <summary>Where it means to move to. Each plan is an object of its own.</summary>
        private Uri? plannedMove;
        private long nextRequest = 1;
        private int failures, silences;
        private double? welcomedAt;
        private bool everWelcomed, closing, ended;

        /// <summary>The next retry, or the next check for silence.</summary>
        private (double Due, Action Work)? timer;

        public Connection(Server server, bool binary, EventLoop loop, IConnectionOwner owner) =>
            (this.server, this.binary, this.loop, this.owner) = (server, binary, loop, owner);

        /// <summary>It is spread out, so that a restarted server is not met by everyone at once.</summary>
        public double RetryDelay(int failures) =>
            Math.Min(LongestRetryMs, FirstRetryMs * Math.Pow(2, failures)) * (0.5 + chance.NextDouble() / 2);

        public void Open()
        {
            attempt = new Attempt(this, server.SocketUrl);
            silences = 0;
            After(SilenceMs, CheckSilence);
        }

        /// <summary>Returns whether there was a connection to send it on.</summary>
        public bool Send(Json message)
        {
            if (welcomedAt == null || closing) return false;
            attempt?.Socket?.Send(message.ToString());
            return true;
        }

        /// <summary>After <paramref name="cancel"/> it still waits for the answer, which may be that the request went through.</summary>
        public async Task<Json> Request(Json message, CancellationToken cancel = default)
        {
            if (cancel.IsCancellationRequested) throw new Refusal("cancelled", "That was called off.");
            var req = nextRequest++;
            message["req"] = req;
            if (!Send(message)) throw Refusal.Disconnected();
            var answer = pending[req] = new TaskCompletionSource<Json>();
            using var registration = cancel.Register(() => loop.Post(() =>
            {
                if (pending.ContainsKey(req)) Send(new Json { ["type"] = "cancel", ["req"] = req });
            }));
            return await answer.Task;
        }

        /// <summary>With <paramref name="politely"/>, it says goodbye and gives the server a moment to close the socket.</summary>
        public void Close(bool politely)
        {
            if (closing && politely) return;
            var said = politely && Send(new Json { ["type"] = "bye" });
            closing = true;
            if (said) After(GoodbyeMs, () => Drop(Refusal.Disconnected()));
            else Drop(Refusal.Disconnected());
        }

        private void After(double ms, Action work)
        {
            var mine = timer = (loop.Now + ms, work);
            loop.When(() => timer != mine || loop.Now >= mine.Value.Due, () =>
            {
                if (timer == mine) work();
            });
        }

        private bool IsIdle => pending.Count == 0 && !closing && owner.IsIdle;

        /// <summary>The socket in use is given up only once the other is open, so a node that cannot be reached costs nothing.</summary>
        private void PlanMove(string? url)
        {
            spare?.Socket?.Dispose();
            spare = null;
            var isUsable = Uri.TryCreate(url, UriKind.Absolute, out var mine) && mine != attempt?.Url;
            plannedMove = isUsable ? mine : null;
            if (!isUsable) return;
            var due = loop.Now + MoveAfterMs;
            loop.When(() => !ReferenceEquals(plannedMove, mine) || loop.Now >= due && IsIdle, () =>
            {
                if (ReferenceEquals(plannedMove, mine)) spare = new Attempt(this, mine!);
            });
        }

        private void Opened(Attempt opened)
        {
            if (opened == spare && IsIdle) (attempt, spare) = (opened, attempt);
            if (opened == spare) PlanMove(opened.Url.OriginalString);
            else if (opened == attempt) opened.Socket?.Send(owner.Hello().ToString());
        }

        private void Receive(List<Message> messages)
        {
            silences = 0;
            if (messages.Exists(message => message.Type == "welcome")) (welcomedAt, everWelcomed) = (loop.Now, true);
            owner.Receive(messages);
            // Only now, so that whoever awaits an answer sees all that came with it.
            foreach (var message in messages)
            {
                if (message.Type == "zone" && !ended) PlanMove(message.Json["socket_url"].AsString());
                if (message.Type == "error") Drop(Refusal.Of(message.Json));
                var isAnswer = message.Type == "accepted" || message.Type == "refused";
                if (!isAnswer || !pending.Remove(message.Json["req"].AsLong(), out var answer)) continue;
                if (message.Type == "accepted") answer.SetResult(message.Json["value"]);
                else answer.SetException(Refusal.Of(message.Json));
            }
        }

        /// <summary>Pings are hidden, so a dead connection looks just like a still world until something is asked of it.</summary>
        private void CheckSilence()
        {
            if (++silences > (welcomedAt == null ? 1 : 2))
            {
                Drop(Refusal.Disconnected());
                return;
            }
            // The server refuses a type that it does not know, and wakes no entity to do so.
            if (silences == 2) Send(new Json { ["type"] = "ping", ["req"] = "ping" });
            After(SilenceMs, CheckSilence);
        }

        private void Drop(Refusal why)
        {
            if (ended) return;
            PlanMove(null);
            attempt?.Socket?.Dispose();
            if (loop.Now - welcomedAt > StableMs) failures = 0;
            (attempt, welcomedAt, timer) = (null, null, null);
            var unanswered = pending.Values.ToList();
            pending.Clear();

            ended = closing || !everWelcomed || !owner.MayRetry(why);
            if (ended)
            {
                owner.Ended(closing ? null : why);
            }
            else
            {
                After(RetryDelay(failures++), Open);
                owner.Lost();
            }
            foreach (var answer in unanswered) answer.SetException(Refusal.Disconnected(why));
        }

        /// <summary>One socket. Whatever it says after it was replaced is passed over.</summary>
        private sealed class Attempt : ISocketListener
        {
            public readonly Uri Url;
            public readonly ISocket? Socket;

            private readonly FrameDecoder decoder = new FrameDecoder();
            private readonly Connection connection;
            private long backlogBytes;
            private bool overflowed;

            public Attempt(Connection connection, Uri url)
            {
                (this.connection, Url) = (connection, url);
                Socket = connection.server.Transport.Open(url, connection.binary ? FrameDecoder.BinaryProtocol : null, this);
            }

            public void Opened() => connection.loop.Post(() => connection.Opened(this));

            public void Closed(Exception? cause) => Post(() => connection.Drop(Refusal.Disconnected(cause)));

            public void Received(byte[] message, bool binary)
            {
                if (overflowed) return;
                overflowed = Interlocked.Add(ref backlogBytes, message.Length) - message.Length > MaxBacklogBytes;
                if (overflowed) Closed(new InvalidOperationException("Poll was not called for too long."));
                else Post(() => Apply(message, binary));
            }

            private void Apply(byte[] message, bool binary)
            {
                Interlocked.Add(ref backlogBytes, -message.Length);
                try
                {
                    connection.Receive(decoder.Decode(message, binary));
                }
                catch (FormatException error)
                {
                    // The picture can no longer be trusted. A new connection sends it whole.
                    connection.Drop(Refusal.Disconnected(error));
                }
            }

            private void Post(Action work) => connection.loop.Post(() =>
            {
                if (connection.attempt == this) work();
            });
        }
    }
}
