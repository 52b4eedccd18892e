using System.Text;

namespace Dormouse.Tests;

/// <summary>Tells a recorded stream's events and last picture, as tests/web/streams.js does.</summary>
static class Replay
{
    public static Json Run(Json recording)
    {
        var (picture, decoder, events) = (new Picture(new EventLoop(() => 0)), new FrameDecoder(), new List<Json>());
        void Log(params Json[] parts) => events.Add(Json.Parse(Json.Array(parts).ToString()));
        picture.Appeared += entity => Log("appear", entity.Id, entity.State);
        picture.Disappeared += (entity, why) => Log(new[] { "disappear", "despawn", "reset" }[(int)why], entity.Id);
        picture.Moved += (entity, ms) => Log("move", entity.Id, entity.Tile.X, entity.Tile.Y, ms, entity.Facing);
        picture.Updated += (entity, changed) => Log("update", entity.Id, changed);
        picture.Damaged += (entity, amount, by) => Log("damage", entity.Id, amount, by?.Id);
        picture.Died += (entity, by) => Log("die", entity.Id, by?.Id);
        picture.Chatted += line => Log("chat", line.Speaker?.Id, line.Text);
        var binary = recording["binary"].AsBool();
        foreach (var frame in recording["frames"].Items.Select(frame => frame.AsString()))
        {
            var bytes = binary ? Convert.FromBase64String(frame) : Encoding.UTF8.GetBytes(frame);
            foreach (var message in decoder.Decode(bytes, binary)) picture.Apply(message);
            picture.Sweep();
            Log("known", picture.Entities.Count);
        }
        var entities = new Json();
        foreach (var one in picture.Entities.Values.Where(entity => entity.InView))
            entities[one.Id] = Json.Array(one.Template, one.Tile.X, one.Tile.Y, one.State);
        return new Json { ["events"] = Json.Array(events), ["entities"] = entities };
    }
}
