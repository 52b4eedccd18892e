#nullable enable
using System;
using System.Linq;
using System.Threading.Tasks;

namespace Dormouse
{
    /// <summary>One order to move. It has ended once another is given.</summary>
    internal sealed class Intent
    {
        public bool Ended;
    }

    /// <summary>Moves the player, and shows the first step before the server answers.</summary>
    internal sealed class Walker
    {
        /// <summary>How long a step that the server refused takes to slide back.</summary>
        private const double CorrectionMs = 120;

        /// <summary>The server does not announce a walk that was cut short. One whose next step is this overdue has ended.</summary>
        private const double OverdueMs = 1500;

        /// <summary>A held direction asks for its next step this long, plus the round trip, before the present one ends.</summary>
        private const double SteerLeadMs = 60;

        /// <summary>How often a held direction that leads nowhere is tried again.</summary>
        private const double SteerRetryMs = 120;

        /// <summary>Walks towards one target that may end short of it before the server is asked regardless.</summary>
        private const int ApproachTries = 3;

        private readonly Picture picture;
        private readonly Func<Terrain?> terrain;
        private readonly Func<Tile, Task> send;
        private Intent current = new Intent();

        /// <summary>Stands for the step that is shown though the server has not yet made it.</summary>
        private object? guess;

        /// <summary>The pace of the latest step, which knows of modifiers to the template's.</summary>
        private double stepMs;
        private double roundTripMs;

        public Walker(Picture picture, Func<Terrain?> terrain, Func<Tile, Task> send)
        {
            (this.picture, this.terrain, this.send) = (picture, terrain, send);
            picture.Moved += (entity, ms) =>
            {
                if (entity != Me) return;
                guess = null;
                if (ms > 0) stepMs = entity.Facing.Length > "north".Length ? ms / Math.Sqrt(2) : ms;
            };
            picture.Died += (entity, _) => current.Ended |= entity == Me;
        }

        private Entity Me => picture.Me;

        private double Now => picture.Loop.Now;

        private bool IsStill => guess == null && Now >= Me.Glide.End;

        /// <summary>Ends the present intent, and begins the next.</summary>
        public Intent Interrupt()
        {
            current.Ended = true;
            return current = new Intent();
        }

        /// <summary>Gives whether the player arrived.</summary>
        public async Task<bool> Walk(Tile goal, Intent intent)
        {
            var path = IsStill ? Paths()?.Find(Me.Tile, goal) : null;
            return await Follow(goal, path?.Count > 0 ? path[0] : default(Tile?), intent) && await FinishStep(intent);
        }

        public async Task<bool> WalkTowards(Tile goal, Intent intent)
        {
            try
            {
                return await Walk(goal, intent);
            }
            catch (Refusal refusal) when (refusal.Reason == "unreachable" && terrain() != null)
            {
                if (intent.Ended) return false;
                var nearest = Paths()!.Nearest(Me.Tile, goal);
                if (nearest == Me.Tile && nearest.Distance(goal) > 1 && IsStill) throw;
                return await Walk(nearest, intent);
            }
        }

        /// <summary>Follows a target until it is in range. With no way there it stays put, and leaves the server to refuse.</summary>
        public async Task Approach(Entity target, int range, Intent intent)
        {
            for (var tries = 0; tries < ApproachTries && target.InView && !intent.Ended;)
            {
                var seen = target.Tile;
                if (Paths()?.Find(Me.Tile, seen, beside: true) is not { } path) return;
                var way = path.Prepend(Me.Tile).ToList();
                var inRange = way.FindIndex(tile => range > 1 && tile.Distance(seen) <= range);
                var goal = way[inRange >= 0 ? inRange : path.Count];
                bool Moved() => !target.InView || target.Tile != seen;
                // Even on the goal, an earlier walk may still be under way and must end here.
                var arrived = goal == Me.Tile && IsStill || await Follow(goal, path.Count > 0 ? path[0] : default(Tile?), intent, Moved);
                if (Moved()) continue;
                tries++;
                if (!arrived) continue;
                // A target that can walk may be gone by the end of the step.
                if (!target.State.Has("move")) await FinishStep(intent);
                return;
            }
        }

        /// <summary>Walks in a direction until the intent ends, sliding along walls.</summary>
        public async Task Steer(int dx, int dy, Intent intent)
        {
            while (true)
            {
                await Wait(intent, () => Now >= Me.Glide.End - roundTripMs - SteerLeadMs);
                if (intent.Ended) return;
                var (paths, from) = (Paths(), Me.Tile);
                var ways = new Tile?[] { from.Offset(dx, dy), from.Offset(dx, 0), from.Offset(0, dy) };
                try
                {
                    var open = ways.FirstOrDefault(tile => paths?.CanStep(from, tile!.Value) == true);
                    if (open is Tile next && await Follow(next, next, intent)) continue;
                }
                catch (Refusal)
                {
                    // Say while dead. That is no error: the key is just being held against something.
                }
                var retry = Now + SteerRetryMs;
                await Wait(intent, () => Now >= retry);
            }
        }

        private Pathfinder? Paths() => terrain() is Terrain ground
            ? new Pathfinder(ground, picture.Entities.Values, Me.Get("move.diagonal").AsBool(true))
            : null;

        /// <summary>Asks for a walk, and waits until its last step begins.</summary>
        private async Task<bool> Follow(Tile goal, Tile? first, Intent intent, Func<bool>? abandon = null)
        {
            var asked = Now;
            var predicts = first != null && Me.Tile != goal && IsStill && Me.State["health"]["current"].AsLong(1) != 0;
            // Many walks are equally short. Asking for the shown step by itself makes the server begin with the same one.
            var step = predicts ? Predict(first!.Value) : Task.CompletedTask;
            await Task.WhenAll(step, predicts && first == goal ? Task.CompletedTask : send(goal));
            var answered = Now;
            roundTripMs += (answered - asked - roundTripMs) / 4;
            bool IsOverdue() => Now >= Math.Max(answered, Me.Glide.End) + OverdueMs;
            await Wait(intent, () => Me.Tile == goal || abandon?.Invoke() == true || IsOverdue());
            return !intent.Ended && Me.Tile == goal;
        }

        /// <summary>Shows a step at once, and takes it back unless the server makes one.</summary>
        private async Task Predict(Tile tile)
        {
            var (mine, pace) = (new object(), stepMs > 0 ? stepMs : Me.Get("move.step_ms").AsDouble());
            if (pace > 0)
            {
                guess = mine;
                Me.Glide.Head(tile, pace * Me.Tile.StraightDistance(tile), Now);
                Me.Glide.GuessedFacing = Me.Tile.Facing(tile);
            }
            var giveUp = double.NegativeInfinity;
            try
            {
                await send(tile);
                // The server's step comes before its answer, unless it is still finishing the one before.
                giveUp = Now + pace;
            }
            finally
            {
                picture.Loop.When(() => guess != mine || Now >= giveUp, () =>
                {
                    if (guess != mine) return;
                    guess = null;
                    Me.Glide.Head(Me.Tile, CorrectionMs, Now);
                });
            }
        }

        private async Task<bool> FinishStep(Intent intent)
        {
            var end = Me.Glide.End;
            await Wait(intent, () => Now >= end);
            return !intent.Ended;
        }

        private Task Wait(Intent intent, Func<bool> done) => picture.Loop.Until(() => intent.Ended || done());
    }
}
