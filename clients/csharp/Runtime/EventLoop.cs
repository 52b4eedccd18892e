#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Threading.Tasks;

namespace Dormouse
{
    /// <summary>Brings all work to the thread that polls. Only <see cref="Post"/> may be called from another.</summary>
    internal sealed class EventLoop
    {
        private readonly ConcurrentQueue<Action> posted = new ConcurrentQueue<Action>();
        private readonly List<(Func<bool> Done, Action Then)> waits = new List<(Func<bool>, Action)>();
        private readonly List<Exception> faults = new List<Exception>();
        private readonly Func<double> clock;
        private bool running;

        public EventLoop(Func<double> clock) => this.clock = clock;

        public double Now => clock();

        public void Post(Action work) => posted.Enqueue(work);

        /// <summary>Calls <paramref name="then"/> in the first poll that finds <paramref name="done"/> true.</summary>
        public void When(Func<bool> done, Action then) => waits.Add((done, then));

        /// <summary>Whoever awaits this goes on inside the poll. Await it only once: further awaiters go to the thread pool.</summary>
        public Task Until(Func<bool> done)
        {
            if (done()) return Task.CompletedTask;
            var source = new TaskCompletionSource<bool>();
            When(done, () => source.SetResult(true));
            return source.Task;
        }

        /// <summary>Waits for work on another thread, and goes on inside a poll.</summary>
        public async Task<T> Join<T>(Task<T> work)
        {
            await Until(() => work.IsCompleted);
            return await work;
        }

        public void Poll()
        {
            if (running) throw new InvalidOperationException("Poll was called from within Poll.");
            running = true;
            // What arrives meanwhile waits for the next poll, or a busy server could hold up a frame for ever.
            for (var left = posted.Count; left > 0 && posted.TryDequeue(out var work); left--) Emit(work);
            for (var at = 0; at < waits.Count; at++)
            {
                var (done, then) = waits[at];
                if (!done()) continue;
                waits.RemoveAt(at--);
                Emit(then);
            }
            running = false;
            if (faults.Count == 0) return;
            var fault = faults.Count == 1 ? faults[0] : new AggregateException(faults);
            faults.Clear();
            ExceptionDispatchInfo.Throw(fault);
        }

        /// <summary>What a listener throws is thrown at the end of the poll, so the remaining messages are still applied.</summary>
        public void Emit<A, B>(Action<A, B>? listeners, A a, B b)
        {
            try
            {
                listeners?.Invoke(a, b);
            }
            catch (Exception fault)
            {
                faults.Add(fault);
            }
        }

        public void Emit(Action work) => Emit((it, _) => it(), work, 0);
    }
}
