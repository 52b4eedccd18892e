using System.Collections.Concurrent;
using System.Globalization;
using System.Runtime.CompilerServices;

namespace Dormouse.Tests;

/// <summary>Runs one scenario as an engine would: on one thread, which polls between frames.</summary>
static class Program
{
    public static readonly List<Game> Games = [];

    static readonly List<(Func<bool> Done, TaskCompletionSource Source, string What)> Waits = [];

    /// <summary>Takes <c>replay FILE</c>, or a scenario's name, a server's URL and its admin token.</summary>
    static void Main(string[] args)
    {
        CultureInfo.CurrentCulture = new CultureInfo("") { NumberFormat = { NumberDecimalSeparator = ",", NegativeSign = "−" } };
        if (args is ["replay", var file])
        {
            Console.WriteLine(Replay.Run(Json.Parse(File.ReadAllText(file))));
            return;
        }
        var context = new MainThread();
        SynchronizationContext.SetSynchronizationContext(context);
        object scenarios = args is [_, var url, var token] ? new Live(url, token) : new Scripted();
        var run = (Task)scenarios.GetType().GetMethod(args[0]).Invoke(scenarios, null);
        for (var deadline = DateTime.UtcNow.AddSeconds(90); !run.IsCompleted; Thread.Sleep(1))
        {
            if (DateTime.UtcNow > deadline) throw new TimeoutException(string.Join(", ", Waits.Select(wait => wait.What)));
            context.Run();
            foreach (var game in Games.ToList()) game.Poll();
            foreach (var wait in Waits.Where(wait => wait.Done()).ToList())
            {
                Waits.Remove(wait);
                wait.Source.SetResult();
            }
        }
        run.GetAwaiter().GetResult();
    }

    public static Task Until(Func<bool> done, [CallerArgumentExpression(nameof(done))] string what = "")
    {
        Waits.Add((done, new TaskCompletionSource(), what));
        return Waits[^1].Source.Task;
    }

    public static void Same<T>(T actual, T expected, [CallerArgumentExpression(nameof(actual))] string what = "")
    {
        if (!Equals(actual, expected)) throw new Exception($"{what} is {actual}, not {expected}");
    }

    public static void True(bool holds, [CallerArgumentExpression(nameof(holds))] string what = "") => Same(holds, true, what);

    public static T Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T error) { return error; }
        throw new Exception($"no {typeof(T).Name} was thrown");
    }

    public static async Task<string> Outcome(Task request)
    {
        try { await request; }
        catch (Refusal refusal) { return refusal.Reason; }
        return "accepted";
    }

    /// <summary>Unity and Godot each have one like it.</summary>
    sealed class MainThread : SynchronizationContext
    {
        readonly ConcurrentQueue<Action> posted = new();

        public override void Post(SendOrPostCallback work, object state) => posted.Enqueue(() => work(state));

        public void Run()
        {
            while (posted.TryDequeue(out var work)) work();
        }
    }
}
