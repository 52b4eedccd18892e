#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Dormouse
{
    public enum GameStatus { Connecting, Online, Reconnecting, Closed }

    /// <summary>
    /// <summary>One player's connection to a world. Use it from one thread, and call <see cref="Poll"/> there on each frame: events</summary>
    /// <summary>are raised, and tasks end, only inside that call. A request's task fails with a <see cref="Refusal"/>.</summary>
    /// </summary>
    public sealed class Game : Picture, IDisposable, IConnectionOwner
    {
        private const int Protocol = 1;

        /// <summary>Errors that another try would only repeat, or where it would undo what a newer session or the staff did.</summary>
        private static readonly string[] FinalErrors = { "bad_token", "banned", "outdated", "removed", "replaced" };

        private readonly Dictionary<Json, Question> questions = new Dictionary<Json, Question>();
        private readonly Dictionary<string, Panel> panels = new Dictionary<string, Panel>();
        private readonly string? version;
        private readonly Connection connection;
        private readonly Walker walker;
        private string? greetedWith;
        private int passwordChanges;
        private Refusal? endedBy;
        private double clockOffset;
        private (int X, int Y, Intent? Intent) steering;

        public Game(Server server, GameOptions? options = null) : base(new EventLoop((options ??= new GameOptions()).Clock))
        {
            (Server, version) = (server, options.Version);
            clockOffset = DateTimeOffset.UtcNow.ToUnixTimeMilliseconds() - Loop.Now;
            Define(Json.ParseOrNull(options.CachedContent ?? ""));
            connection = new Connection(server, options.Binary, Loop, this);
            walker = new Walker(this, () => Zone.Terrain, tile => Request("walk", tile.ToJson(), default));
        }

        public event Action<GameStatus>? StatusChanged;

        /// <summary>For good. Null after <see cref="Close"/>.</summary>
        public event Action<Refusal?>? Closed;

        /// <summary>The definitions have come, or were reloaded.</summary>
        public event Action<Json>? ContentChanged;

        public event Action<Zone>? ZoneEntered;

        /// <summary>After each <see cref="ZoneEntered"/>, once the zone has its map.</summary>
        public event Action<Zone>? MapLoaded;

        public event Action<PaintedTile>? TilePainted;

        /// <summary>Answer now or later. With no listener, a question is refused.</summary>
        public event Action<Question>? Asked;

        /// <summary>The server no longer waits for this question's answer.</summary>
        public event Action<Question>? Withdrawn;

        /// <summary>With its name. The panel is null when it is hidden.</summary>
        public event Action<string, Panel?>? PanelChanged;

        /// <summary>With the sound's name, and the entity that made it if that is in view.</summary>
        public event Action<string, Entity?>? SoundPlayed;

        /// <summary>A gift, or an accepted trade, has ended: with whom, and <c>got</c>, <c>gave</c>, <c>unique</c> and any <c>reason</c>.</summary>
        public event Action<Entity?, Json>? Traded;

        public Server Server { get; }

        /// <summary>Signs this character in again.</summary>
        public string? Token { get; private set; }

        public GameStatus Status { get; private set; }

        public Zone Zone { get; private set; } = new Zone(Json.Null);

        /// <summary>Those that are shown, by name.</summary>
        public IReadOnlyDictionary<string, Panel> Panels => panels;

        /// <summary>The server's clock, in milliseconds from the Unix epoch, which an effect's <c>until</c> is counted by.</summary>
        public double Now => Loop.Now + clockOffset;

        /// <summary>Applies what has come. If a listener threw, this throws that afterwards, and the game goes on.</summary>
        public void Poll() => Loop.Poll();

        /// <summary>Ends once the player is in the world. It fails if this first try does; later drops are mended unasked.</summary>
        public async Task Enter(string token)
        {
            if (Token != null || Status == GameStatus.Closed) throw new InvalidOperationException("A Game is entered once.");
            Token = token ?? throw new ArgumentNullException(nameof(token));
            connection.Open();
            await Loop.Until(() => Status == GameStatus.Closed || Status == GameStatus.Online && Zone.MapWasTried);
            if (Status == GameStatus.Closed) throw endedBy ?? Refusal.Disconnected();
        }

        /// <summary>Asks the player's own entity, and gives its answer's value.</summary>
        public Task<Json> Act(string action, Json? args = null, CancellationToken cancel = default)
        {
            if (action == "walk" || action == "stop") walker.Interrupt();
            return Request(action, args, cancel);
        }

        /// <summary>Asks another entity, from where the player stands. <paramref name="cancel"/> calls off a trade that still waits.</summary>
        public Task<Json> Interact(string target, string interaction, Json? args = null, CancellationToken cancel = default)
        {
            var message = new Json { ["type"] = "interaction_requested", ["target"] = target, ["interaction"] = interaction };
            message["args"] = args ?? Json.Null;
            return connection.Request(message, cancel);
        }

        /// <summary>Sets a property that has <c>authority = "client"</c>.</summary>
        public Task Set(string property, Json value) =>
            connection.Request(new Json { ["type"] = "set", ["property"] = property, ["value"] = value });

        /// <summary>Sends a panel's button, with the values of its inputs.</summary>
        public Task<Json> Press(Panel panel, PanelElement button)
        {
            var request = button.Data["request"].AsString() ?? throw new ArgumentException("It is no button.", nameof(button));
            return panel.From == Me.Id ? Act(request, button.Arguments()) : Interact(panel.From, request, button.Arguments());
        }

        /// <summary>Walks to a tile, and shows the first step at once. Gives whether the player arrived.</summary>
        public Task<bool> Walk(Tile goal) => walker.Walk(goal, walker.Interrupt());

        /// <summary>As <see cref="Walk"/>, but to a wall or beyond one it gets as near as it can.</summary>
        public Task<bool> WalkTowards(Tile goal) => walker.WalkTowards(goal, walker.Interrupt());

        /// <summary>Keeps walking one way, until (0, 0). It may be called on each frame, with the keys that are held.</summary>
        public void Steer(int dx, int dy)
        {
            (dx, dy) = (Math.Sign(dx), Math.Sign(dy));
            var stops = dx == 0 && dy == 0;
            if ((dx, dy) == (steering.X, steering.Y) && (stops || steering.Intent?.Ended == false)) return;
            if (steering.Intent != null) steering.Intent.Ended = true;
            steering = (dx, dy, stops ? null : walker.Interrupt());
            if (steering.Intent != null) _ = walker.Steer(dx, dy, steering.Intent);
        }

        /// <summary>Walks up to an entity, following it if it moves. False if another walk took over.</summary>
        public Task<bool> Approach(Entity target) => Approach(target, 1, walker.Interrupt());

        /// <summary>Walks up to an entity, then asks it. Gives the answer's value, or null if another walk took over first.</summary>
        public async Task<Json?> Use(Entity target, string interaction, Json? args = null, CancellationToken cancel = default)
        {
            var intent = walker.Interrupt();
            using var registration = cancel.Register(() => Loop.Post(() =>
            {
                if (!intent.Ended) _ = Act("stop");
            }));
            async Task<Json?> From(int range) =>
                await Approach(target, range, intent) ? await Interact(target.Id, interaction, args, cancel) : null;
            try
            {
                return await From(interaction == "attack" ? Me.Get("ability.range").AsInt(1) : 1);
            }
            // In a trade, it means that one of the two has walked away.
            catch (Refusal refusal) when (refusal.Reason == "too_far" && !intent.Ended && interaction != "trade")
            {
                // The target stepped away meanwhile, or a wall is in the line of fire.
                return await From(1);
            }
        }

        /// <summary>Changes the password, and plays on with the new <see cref="Token"/>, which you should save.</summary>
        public async Task ChangePassword(string old, string replacement)
        {
            passwordChanges++;
            try
            {
                Token = await Loop.Join(Server.ChangePassword(Token ?? "", old, replacement));
            }
            finally
            {
                passwordChanges--;
            }
        }

        /// <summary>Leaves the world.</summary>
        public Task Close()
        {
            connection.Close(politely: true);
            return Loop.Until(() => Status == GameStatus.Closed);
        }

        /// <summary>Drops the connection now, with no need to poll. The character lingers, as after any drop.</summary>
        public void Dispose() => connection.Close(politely: false);

        Json IConnectionOwner.Hello() => new Json
        {
            ["type"] = "hello",
            ["protocol"] = Protocol,
            ["token"] = greetedWith = Token,
            ["version"] = version,
            ["content"] = Content["content"].AsString(),
        };

        void IConnectionOwner.Receive(List<Message> messages)
        {
            var arrived = false;
            foreach (var message in messages)
            {
                // A listener may have disposed of the game.
                if (Status == GameStatus.Closed) return;
                Apply(message);
                if (message.Type != "move") Hear(message.Type, message.Json);
                arrived |= message.Type == "spawn" && message.Id == Me.Id;
            }
            Sweep();
            if (arrived) SetStatus(GameStatus.Online);
        }

        bool IConnectionOwner.MayRetry(Refusal why) =>
            !FinalErrors.Contains(why.Reason) || why.Reason == "bad_token" && (passwordChanges > 0 || greetedWith != Token);

        bool IConnectionOwner.IsIdle => questions.Count == 0 && !Me.IsMoving;

        void IConnectionOwner.Lost() => SetStatus(GameStatus.Reconnecting);

        void IConnectionOwner.Ended(Refusal? why)
        {
            endedBy = why;
            SetStatus(GameStatus.Closed);
            Loop.Emit(() => Closed?.Invoke(why));
        }

        private Task<Json> Request(string action, Json? args, CancellationToken cancel) => connection.Request(
            new Json { ["type"] = "action_requested", ["action"] = action, ["args"] = args ?? Json.Null }, cancel);

        private async Task<bool> Approach(Entity target, int range, Intent intent)
        {
            await Loop.Until(() => Zone.MapWasTried || intent.Ended);
            await walker.Approach(target, range, intent);
            return !intent.Ended;
        }

        /// <summary>What is not about one entity.</summary>
        private void Hear(string type, Json message)
        {
            switch (type)
            {
                case "welcome" when message.Has("now"):
                    clockOffset = message["now"].AsDouble() - Loop.Now;
                    break;
                case "content":
                    Loop.Emit(() => ContentChanged?.Invoke(message));
                    break;
                case "zone":
                    EnterZone(new Zone(message));
                    break;
                case "tiles":
                    foreach (var tile in message["tiles"].Items.Select(Zone.Paint)) Loop.Emit(() => TilePainted?.Invoke(tile));
                    break;
                case "action_requested":
                    Ask(message);
                    break;
                case "withdrawn":
                    Withdraw(message["req"], message["reason"].AsString());
                    break;
                case "panel":
                    ShowPanel(message["name"].AsString() ?? "", message["body"].IsNull ? null : new Panel(message));
                    break;
                case "sound":
                    Loop.Emit(SoundPlayed, message["name"].AsString() ?? "", Find(message["id"]));
                    break;
                case "traded":
                    Loop.Emit(Traded, Find(message["with"]), message);
                    break;
            }
        }

        private void SetStatus(GameStatus status)
        {
            if (Status == status || Status == GameStatus.Closed) return;
            Status = status;
            walker.Interrupt();
            // The server stopped waiting for these when the socket dropped, and may use their numbers again.
            foreach (var req in questions.Keys.Where(_ => status != GameStatus.Online).ToList()) Withdraw(req, "disconnected");
            Loop.Emit(() => StatusChanged?.Invoke(status));
        }

        private void EnterZone(Zone zone)
        {
            if (zone.MapPath == Zone.MapPath && Zone.Map != null) zone.Take(Zone.Map);
            Zone = zone;
            walker.Interrupt();
            Loop.Emit(() => ZoneEntered?.Invoke(zone));
            _ = LoadMap(zone);
        }

        private async Task LoadMap(Zone zone)
        {
            bool IsWanted() => Zone == zone && Status != GameStatus.Closed;
            for (var failures = 0; zone.Map == null && IsWanted(); failures++)
            {
                try
                {
                    zone.Take(await Loop.Join(Server.Fetch(zone.MapPath)));
                }
                catch (Refusal)
                {
                    zone.MapWasTried = true;
                    var retry = Loop.Now + connection.RetryDelay(failures);
                    await Loop.Until(() => Loop.Now >= retry);
                }
            }
            if (IsWanted()) Loop.Emit(() => MapLoaded?.Invoke(zone));
        }

        private void Ask(Json message)
        {
            var req = message["req"];
            var question = questions[req] = new Question(message, Find(message["from"]), Now, answer =>
            {
                questions.Remove(req);
                answer["req"] = req;
                connection.Send(answer);
            });
            if (Asked == null) question.Refuse("unavailable");
            Loop.Emit(() => Asked?.Invoke(question));
        }

        private void Withdraw(Json req, string? reason)
        {
            if (!questions.Remove(req, out var question)) return;
            (question.Closed, question.Reason) = (true, reason);
            Loop.Emit(() => Withdrawn?.Invoke(question));
        }

        private void ShowPanel(string name, Panel? panel)
        {
            if (panel == null) panels.Remove(name);
            else panels[name] = panel;
            Loop.Emit(PanelChanged, name, panel);
        }
    }
}
