using System.Text;
using static Dormouse.Tests.Program;

namespace Dormouse.Tests;

/// <summary>What needs a clock or bytes that a real server cannot be made to give. It has no synchronization context.</summary>
sealed class Scripted : ITransport, ISocket
{
    const string Arrival = """
        {"type": "welcome", "id": "me", "now": 5000},
        {"type": "content", "content": "c", "templates": {"hero": {"behaviors": {"move": {"step_ms": 100}}}}},
        {"type": "zone", "name": "field", "width": 4, "height": 4, "map": "/maps/field.json"},
        {"type": "spawn", "id": "me", "template": "hero", "x": 0, "y": 0, "state": {"move": {}}}
        """;

    readonly List<Json> sent = [];
    readonly Game game;
    ISocketListener socket;
    string expectedUrl = "ws://127.0.0.1/behind/proxy/ws";
    int sockets;
    double now;

    public Scripted()
    {
        SynchronizationContext.SetSynchronizationContext(null);
        game = new Game(new Server("WS://127.0.0.1/behind/proxy?a=b", this), new() { Clock = () => now });
        var entered = game.Enter("token");
        Say(Arrival);
        True(entered.IsCompletedSuccessfully);
    }

    public Task BacksOffAndNoticesSilence()
    {
        var before = sent.Count;
        Same((TimeUntil(() => sent.Count > before), sent[^1]["type"].AsString()), (16_000, "ping"));
        Same(TimeUntil(() => game.Status == GameStatus.Reconnecting), 8000);
        foreach (var most in new[] { 250, 500, 1000, 2000, 4000, 8000, 8000 })
        {
            var opened = sockets;
            var waited = TimeUntil(() => sockets > opened);
            True(waited >= most / 2 && waited <= most + 10);
            Same(sent[^1]["content"].AsString(), "c");
            socket.Closed(null);
            game.Poll();
        }
        var last = sockets;
        True(game.Close().IsCompleted && TimeUntil(() => sockets > last) == 60_000);
        return Task.CompletedTask;
    }

    public Task PredictsAndTakesBack()
    {
        var walk = game.Walk(new Tile(1, 0));
        now += 50;
        Same((game.Me.Position, game.Me.Facing, game.Me.Tile), ((0.5f, 0f), "east", new Tile(0, 0)));
        Say("""{"type": "refused", "req": 1, "reason": "unavailable", "message": "No."}""");
        Same((walk.Exception.InnerException.Message, TimeUntil(() => game.Me.Position == (0f, 0f))), ("No.", 120));

        Say("""{"type": "tiles", "tiles": [{"layer": "walls", "x": 1, "y": 0, "gid": 2147483651, "blocked": true, "level": 2}]}""");
        Same(game.Zone.Terrain.Level(new Tile(1, 0)), 2);
        Same((game.Zone.Terrain.IsOpen(new Tile(1, 0)), game.Zone.Painted.Single().Gid), (false, 2147483651));
        TimeUntil(() => !game.Me.IsMoving);
        _ = game.Walk(new Tile(2, 0));
        Same(game.Me.Facing, "south");
        // Another copy of a zone has the same map, and none of this one's paint.
        Say(Arrival);
        True(game.Zone.Terrain.IsOpen(new Tile(1, 0)));
        return Task.CompletedTask;
    }

    public Task PressesAPanelsButtons()
    {
        Say("""
            {"type": "panel", "name": "shop", "from": "npc", "body": [
              {"row": [{"input": "count", "value": 1}, {"button": "Buy", "request": "buy", "args": {"item": "log"}}]},
              {"tabs": [{"tab": "A", "body": [{"choice": "to", "options": ["x"]}, {"button": "Send", "request": "send"}]},
                        {"tab": "B", "body": [{"input": "other", "value": 2}]}]},
              "words", {"input": "note", "value": "hi"}, {"button": "One", "request": "one", "inputs": []}]}
            """);
        var panel = game.Panels["shop"];
        panel.Elements.First(element => element.Text == "count").Value = 3;
        var pressed = panel.Elements.Where(element => element.Kind == "button").Select(it => game.Press(panel, it)).ToList();
        var args = Json.Array(sent.TakeLast(3).Select(message => message["args"]));
        Same(args, Json.Parse("""[{"item": "log", "count": 3}, {"note": "hi", "to": "x"}, {}]"""));
        Say("""{"type": "panel", "name": "shop", "body": null}, {"type": "accepted", "req": 1, "value": [7]}""");
        Same((pressed[0].Result[0].AsInt(), game.Panels.Count, sent[^1]["target"].AsString()), (7, 0, "npc"));
        return Task.CompletedTask;
    }

    public Task OutlivesAThrowingListenerAndABrokenStream()
    {
        var (heard, questions) = (new List<string>(), new List<Question>());
        game.Chatted += line => throw new KeyNotFoundException($"{line.Channel} {line.Name} {line.Text}");
        game.SoundPlayed += (name, by) => heard.Add(name + by.Id);
        game.Asked += questions.Add;
        var fault = Throws<KeyNotFoundException>(() => Say("""
            {"type": "chat", "id": "far", "text": "psst", "channel": "whisper", "name": "bob"},
            {"type": "of the future"}, {"type": "sound", "name": "ding", "id": "me"},
            {"type": "action_requested", "req": 9, "action": "riddle", "ms": 1000}
            """));
        Same((fault.Message, heard.Single(), questions.Single().Deadline), ("whisper bob psst", "dingme", 6000d));

        var pending = game.Act("stop");
        socket.Received([0x02], binary: true);
        game.Poll();
        Same((game.Status, ((Refusal)pending.Exception.InnerException).Reason), (GameStatus.Reconnecting, "disconnected"));
        var before = sent.Count;
        questions[0].Accept();
        Same((questions[0].Reason, sent.Count), ("disconnected", before));
        return Task.CompletedTask;
    }

    public Task MovesToItsZonesNodeAtAQuietMoment()
    {
        var (old, home) = (socket, expectedUrl);
        var arrival = Arrival.Replace("\"width\"", "\"socket_url\": \"ws://127.0.0.2/ws\", \"width\"");
        expectedUrl = "ws://127.0.0.2/ws";
        _ = game.Act("stop");
        Say(arrival);
        now += 5000;
        game.Poll();
        Same(sockets, 1);
        Say($$"""{"type": "accepted", "req": {{sent[^1]["req"]}}}""");
        TimeUntil(() => sockets == 2);
        old.Received(Encoding.UTF8.GetBytes("""[{"type": "error", "reason": "replaced"}]"""), binary: false);
        // A URL that leads to a proxy may give the same advice again.
        Say(arrival);
        now += 5000;
        game.Poll();
        Same((sockets, sent[^1]["type"].AsString(), game.Status), (2, "hello", GameStatus.Online));

        expectedUrl = home;
        socket.Closed(null);
        True(TimeUntil(() => sockets == 3) < 1000);
        return Task.CompletedTask;
    }

    public Task DropsABacklogThatNobodyPolls()
    {
        var frame = Encoding.UTF8.GetBytes("[]".PadRight(1 << 20));
        for (var count = 0; count < 40; count++) socket.Received(frame, binary: false);
        game.Poll();
        Same(game.Status, GameStatus.Reconnecting);
        return Task.CompletedTask;
    }

    public Task ReadsOrRefusesAnyBytes()
    {
        const string text = """{"a":[1,-2.5,1E+300,9007199254740993,true,null,{}],"\"\\\u0001é🐭":"\u000a"}""";
        Same(Json.Parse(text).ToString(), text);
        Same(Json.Parse(""" "\ud83d\udc2d\n\/" """).AsString(), "🐭\n/");
        foreach (var bad in new[] { "", "[1,]", "{\"a\" 1}", "1 1", "\"\\x\"", "\"\\u12", "1e999", new string('[', 100_000) })
            Throws<FormatException>(() => Json.Parse(bad));
        foreach (var hex in new[] { "02", "0c", "0d", "190141", "090541", "80", "387b7d", "0901410a01", "0901ff" })
            Throws<FormatException>(() => new FrameDecoder().Decode(Convert.FromHexString(hex), binary: true));

        byte[][] samples = [Encoding.UTF8.GetBytes($"[{Arrival},{text}]"), Convert.FromHexString("0903312d370a0d09ac020bac02000204287b7d8c7d0c09ac02a80303312d38837d")];
        var (chance, refused) = (new Random(1), 0);
        for (var round = 0; round < 20_000; round++)
        {
            var bytes = samples[round % 2].ToArray();
            for (var edits = chance.Next(1, 4); edits > 0; edits--) bytes[chance.Next(bytes.Length)] = (byte)chance.Next(140);
            var picture = new Picture(new EventLoop(() => 0));
            try { new FrameDecoder().Decode(bytes, round % 2 == 1).ForEach(message => picture.Apply(message)); }
            catch (FormatException) { refused++; }
        }
        True(refused is > 1000 and < 19_000);
        return Task.CompletedTask;
    }

    Task<(int Status, string Body)> ITransport.Fetch(Uri url, string json)
    {
        Same(url.ToString(), "http://127.0.0.1/behind/proxy/maps/field.json");
        return Task.FromResult((200, """{"width": 4, "height": 4, "dormouse": {"blocked": [0, 16]}}"""));
    }

    ISocket ITransport.Open(Uri url, string subprotocol, ISocketListener listener)
    {
        Same(url.ToString(), expectedUrl);
        (socket, sockets) = (listener, sockets + 1);
        listener.Opened();
        return this;
    }

    void ISocket.Send(string text) => sent.Add(Json.Parse(text));

    void IDisposable.Dispose() { }

    void Say(string messages)
    {
        socket.Received(Encoding.UTF8.GetBytes($"[{messages}]"), binary: false);
        game.Poll();
    }

    int TimeUntil(Func<bool> done)
    {
        var ms = 0;
        for (; !done() && ms < 60_000; ms += 10)
        {
            now += 10;
            game.Poll();
        }
        game.Poll();
        return ms;
    }
}
