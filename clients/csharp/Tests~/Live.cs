using System.Net.Http.Headers;
using static Dormouse.Tests.Program;

namespace Dormouse.Tests;

/// <summary>Scenarios against a real server, which serves tests/web/meadow.js unless they name the demo.</summary>
sealed class Live(string url, string adminToken)
{
    const string Password = "a long passphrase";

    readonly Server server = new(url);
    readonly HttpClient http = new() { DefaultRequestHeaders = { Authorization = new AuthenticationHeaderValue("Bearer", adminToken) } };

    public async Task WalksAndWorks()
    {
        var (ann, thread) = (await Join("ann"), Environment.CurrentManagedThreadId);
        ann.Moved += (_, _) => Same(Environment.CurrentManagedThreadId, thread);
        var walk = ann.Walk(new Tile(22, 5));
        await Until(() => ann.Me.Position.X > 5 && ann.Me.Position.X % 1 != 0);
        Same((await walk, ann.Me.Tile, ann.Me.Position), (true, new Tile(22, 5), (22f, 5f)));
        Same(await Outcome(ann.Walk(new Tile(20, 4))), "unreachable");
        True(await ann.WalkTowards(new Tile(20, 2)) && ann.Me.Tile.Distance(new Tile(20, 2)) == 1);

        var overtaken = ann.Walk(new Tile(60, 5));
        var birch = await See(ann, await Spawn("birch", 26, 8));
        True(birch.Offers.Contains("chop") && birch.Get("resource.level").AsInt() == 1);
        True(await ann.Use(birch, "chop") != null && !await overtaken);
        await Until(() => Count(ann, "log") > 0);
        Same(await Outcome(ann.Use(birch, "juggle")), "unavailable");

        ann.Steer(-1, 1);
        await Until(() => ann.Me.Tile.Y == 19 && ann.Me.Tile.X < 12);
        ann.Steer(0, 0);
        await Until(() => !ann.Me.IsMoving);
        await ann.Set("mood", "\"wild\" 🐭\n");
        Same((ann.Me.Get("mood").AsString(), ann.Me.Get("motto").AsString()), ("\"wild\" 🐭\n", "Onward"));

        var (me, hatch) = (ann.Me, await See(ann, await Spawn("hatch", 9, 15)));
        await ann.Walk(hatch.Tile);
        await Until(() => ann.Zone.Terrain?.Width == 8);
        Same((ann.Zone.Name, ann.Me, me.Tile, hatch.InView), ("cellar", me, new Tile(2, 2), false));
        await ann.Close();
        Same((await Admin("GET", "entities?template=walker"))["total"].AsInt(), 0);
    }

    public async Task AsksAndTrades()
    {
        var (ann, bob) = (await Join("ann"), await Join("bob", new() { Binary = false }));
        var sage = await See(ann, await Spawn("sage", 6, 5));
        await ann.Interact(sage.Id, "talk");
        await Until(() => sage.Get("heard").AsString() == "None");
        ann.Asked += question => question.Accept(Json.Array(question.Args["choices"][1], -1.5));
        await ann.Interact(sage.Id, "talk");
        await Until(() => sage.Get("heard").AsString() == "['right', -1.5]");

        Question offer = null;
        bob.Asked += question => offer = question;
        var (terms, traded) = (new Json { ["give"] = new Json { ["coin"] = 3 }, ["want"] = new Json() }, Json.Null);
        bob.Traded += (_, trade) => traded = trade;
        var trade = ann.Interact(bob.Me.Id, "trade", terms);
        await Until(() => offer != null);
        Same((offer.Action, offer.From.Id), ("trade", ann.Me.Id));
        offer.Accept();
        await trade;
        await Until(() => (Count(ann, "coin"), Count(bob, "coin"), traded["got"]["coin"].AsInt()) == (7, 13, 3));

        var secondThoughts = new CancellationTokenSource();
        trade = ann.Use(ann.Entities[bob.Me.Id], "trade", terms, secondThoughts.Token);
        await Until(() => !offer.Closed);
        await Task.Run(secondThoughts.Cancel);
        Same(await Outcome(trade), "cancelled");
        await Until(() => offer.Reason == "cancelled");
    }

    public async Task HearsScripts()
    {
        var (ann, heard) = (await Join("ann"), new List<string>());
        ann.Chatted += line => heard.Add($"{line.Channel} {line.Name} {line.Text}");
        ann.TilePainted += tile => heard.Add($"{tile.Layer} {tile.Tile} {tile.Gid}");
        await ann.Act("plan");
        var button = ann.Panels["plan"].Elements.Single(element => element.Kind == "button");
        button.Inputs.Single().Value = 6;
        Same(await ann.Press(ann.Panels["plan"], button), Json.Parse("""{"built": [6, 5]}"""));
        await Until(() => heard.Count == 2);
        Same(string.Join("; ", heard.Order()), "collision (6, 5) 1; news ann Built");
        Same((ann.Zone.Terrain.IsOpen(new Tile(6, 5)), await ann.Walk(new Tile(7, 5))), (false, true));
    }

    public async Task KeepsAnAccount()
    {
        var ann = await Join("ann");
        Same(await Outcome(server.Guest("ANN")), "name_taken");
        await server.Claim(ann.Token, Password);
        var old = ann.Token;
        Same(await Outcome(ann.ChangePassword("not the password", Password)), "bad_credentials");
        var statuses = new List<GameStatus>();
        ann.StatusChanged += statuses.Add;
        await ann.ChangePassword(Password, "another passphrase");
        await Until(() => statuses.Count > 1 && ann.Status == GameStatus.Online);
        Same((await Outcome(server.Account(old)), (await server.Account(ann.Token))["name"].AsString()), ("bad_token", "ann"));

        var reasons = new List<string>();
        ann.Closed += why => reasons.Add(why.Reason);
        var again = await Enter(await server.Login("ann", "another passphrase"), new() { CachedContent = ann.Content.ToString() });
        again.Closed += why => reasons.Add(why.Reason);
        await Until(() => reasons.Count == 1);
        await server.Logout(again.Token);
        await Until(() => reasons.Count == 2);
        Same((string.Join(" ", reasons), again.Content["name"].AsString()), ("replaced bad_token", "Meadow"));
        Same(await Outcome(Enter(again.Token)), "bad_token");

        var idToken = Environment.GetEnvironmentVariable("ID_TOKEN");
        var provider = (await server.Info())["providers"][0]["name"].AsString();
        Same(await Outcome(server.LoginWith(provider, idToken)), "name_needed");
        await server.LoginWith(provider, idToken, token: await server.Register("bob", Password));
        Same((await server.Account(await server.LoginWith(provider, idToken)))["name"].AsString(), "bob");
    }

    public async Task RidesOutACrash()
    {
        var (ann, boulder) = (await Join("ann"), await Spawn("boulder", 7, 7));
        await ann.Walk(new Tile(6, 5));
        await Admin("POST", "save");
        var me = ann.Me;
        Console.WriteLine("crash");
        await Until(() => ann.Status == GameStatus.Reconnecting);
        Same(await Outcome(ann.Act("stop")), "disconnected");
        await Until(() => ann.Status == GameStatus.Online && ann.Entities.ContainsKey(boulder));
        Same((ann.Me, me.Tile, await ann.Walk(new Tile(4, 5))), (me, new Tile(6, 5), true));
    }

    public async Task RunsTheManualsExampleOnTheDemo()
    {
        var script = new Woodcutter();
        script.SendMessage("Start");
        await Until(() =>
        {
            script.SendMessage("Update");
            return UnityEngine.Debug.Lines.Contains("Timber!");
        });
        script.SendMessage("OnDestroy");
    }

    public async Task FindsPathsAsShortAsTheServersOnTheDemo()
    {
        var (ann, chance, found) = (await Join("ann"), new Random(1), 0);
        var paths = new Pathfinder(ann.Zone.Terrain, ann.Entities.Values, diagonal: true);
        Tile Near() => ann.Me.Tile.Offset(chance.Next(-8, 9), chance.Next(-8, 9));
        for (var tries = 0; tries < 60; tries++)
        {
            var (from, to) = (Near(), Near());
            var theirs = await Admin("GET", $"zones/{ann.Zone.Name}/path?from={from.X},{from.Y}&to={to.X},{to.Y}");
            if (theirs["path"].Items.Count < 2) continue;
            var ours = paths.Find(from, to);
            True(Math.Abs(ours.Zip(ours.Prepend(from), (a, b) => a.StraightDistance(b)).Sum() - theirs["length"].AsDouble()) < 1e-6);
            found++;
        }
        True(found > 20);
    }

    static long Count(Game game, string item) =>
        game.Me.Get("inventories.bag").Items.Where(stack => stack["item"].AsString() == item).Sum(stack => stack["count"].AsLong());

    static async Task<Entity> See(Game game, string id)
    {
        await Until(() => game.Entities.ContainsKey(id));
        return game.Entities[id];
    }

    async Task<Game> Join(string name, GameOptions options = null) => await Enter(await server.Guest(name), options);

    async Task<Game> Enter(string token, GameOptions options = null)
    {
        var game = new Game(server, options);
        Games.Add(game);
        await game.Enter(token);
        return game;
    }

    async Task<string> Spawn(string template, int x, int y) =>
        (await Admin("POST", "entities", new Json { ["template"] = template, ["zone"] = "meadow", ["x"] = x, ["y"] = y }))["id"].AsString();

    async Task<Json> Admin(string method, string route, Json body = null)
    {
        var request = new HttpRequestMessage(new HttpMethod(method), $"{url}/admin/{route}");
        if (body != null) request.Content = new StringContent(body.ToString());
        return Json.ParseOrNull(await (await http.SendAsync(request)).Content.ReadAsStringAsync());
    }
}
