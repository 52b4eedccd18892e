#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Dormouse
{
    public enum Departure
    {
        OutOfView,
        Despawned,

        /// <summary>The picture starts afresh, for a new zone or connection.</summary>
        Reset,
    }

    /// <summary>A line of chat. Show it as plain text, with any rich-text markup switched off.</summary>
    public sealed class ChatLine
    {
        internal ChatLine(Entity? speaker, Json message) => (Speaker, Text, Channel, Name) =
            (speaker, message["text"].AsString() ?? "", message["channel"].AsString(), message["name"].AsString());

        /// <summary>Null if out of view.</summary>
        public Entity? Speaker { get; }

        public string Text { get; }

        /// <summary>Such as <c>whisper</c>, if a script gave one.</summary>
        public string? Channel { get; }

        /// <summary>The sender's, if a script gave one.</summary>
        public string? Name { get; }
    }

    /// <summary>A copy of the entities in view. <see cref="Game"/> is one.</summary>
    public class Picture
    {
        private readonly Dictionary<string, Entity> entities = new Dictionary<string, Entity>();

        /// <summary>Those in view that can refer to another.</summary>
        private readonly HashSet<Entity> referrers = new HashSet<Entity>();

        /// <summary>Those out of view that have not been dropped.</summary>
        private readonly HashSet<Entity> kept = new HashSet<Entity>();

        /// <summary>The <c>ref</c> properties of each template.</summary>
        private ILookup<string, string> refs = Enumerable.Empty<string>().ToLookup(name => name);
        private bool needsSweep;

        internal Picture(EventLoop loop)
        {
            Loop = loop;
            Me = Create("");
        }

        public event Action<Entity>? Appeared;

        public event Action<Entity, Departure>? Disappeared;

        /// <summary>With the step's milliseconds, or 0 for a jump.</summary>
        public event Action<Entity, long>? Moved;

        /// <summary>With the fields of its state that changed. One that was removed is null there.</summary>
        public event Action<Entity, Json>? Updated;

        /// <summary>With the amount, and who did it.</summary>
        public event Action<Entity, long, Entity?>? Damaged;

        /// <summary>With who did it.</summary>
        public event Action<Entity, Entity?>? Died;

        public event Action<ChatLine>? Chatted;

        /// <summary>The player's entity. It stays one object through travel and reconnection.</summary>
        public Entity Me { get; private set; }

        /// <summary>By id: every entity in view, and those out of view that another refers to.</summary>
        public IReadOnlyDictionary<string, Entity> Entities => entities;

        /// <summary>The world's <c>name</c>, <c>templates</c>, <c>items</c> and <c>recipes</c>.</summary>
        public Json Content { get; private set; } = Json.Null;

        internal EventLoop Loop { get; }

        internal Entity? Find(Json id) => entities.GetValueOrDefault(id.AsString() ?? "");

        internal void Define(Json content)
        {
            Content = content;
            refs = (from template in content["templates"].Fields
                    from property in template.Value["properties"].Fields
                    where property.Value["type"].AsString() == "ref"
                    select (Template: template.Key, Name: property.Key)).ToLookup(it => it.Template, it => it.Name);
            referrers.Clear();
            referrers.UnionWith(entities.Values.Where(entity => entity.InView && refs.Contains(entity.Template)));
            needsSweep = true;
        }

        internal void Apply(in Message message)
        {
            switch (message.Type)
            {
                case "move" when entities.TryGetValue(message.Id, out var entity):
                    Move(entity, message.Tile, message.Ms);
                    break;
                case "welcome":
                    Forget(_ => true);
                    if (Me.Id != message.Id) Me = Create(message.Id);
                    break;
                case "content":
                    Define(message.Json);
                    break;
                case "zone":
                    Forget(one => !one.Definition["global"].AsBool());
                    break;
                case "spawn":
                case "appear":
                    Enter(message.Id, message.Tile, message.Json);
                    break;
                case "chat":
                    Loop.Emit((listeners, line) => listeners?.Invoke(line), Chatted, new ChatLine(Find(message.Id), message.Json));
                    break;
                default:
                    if (entities.TryGetValue(message.Id, out var about)) Change(about, message.Type, message.Json);
                    break;
            }
        }

        /// <summary>Drops each entity out of view that no chain of references reaches from one in view.</summary>
        internal void Sweep()
        {
            if (!needsSweep || kept.Count == 0) return;
            needsSweep = false;
            var (unreached, frontier) = (new HashSet<Entity>(kept), new Stack<Entity>(referrers));
            while (frontier.TryPop(out var entity))
            {
                foreach (var property in refs[entity.Template])
                {
                    if (Find(entity.State[property]) is Entity target && unreached.Remove(target)) frontier.Push(target);
                }
            }
            foreach (var entity in unreached) Drop(entity);
        }

        private Entity Create(string id) => new Entity(id, () => Content, Loop);

        private void Enter(string id, Tile tile, Json message)
        {
            var entity = Find(id) ?? (id == Me.Id ? Me : Create(id));
            if (entity.InView) Leave(entity, Departure.Reset);
            (entity.Template, entity.Tile) = (message["template"].AsString() ?? "", tile);
            (entity.State, entity.InView) = (message["state"].Copy(), true);
            entity.Glide.Head(tile, 0, Loop.Now);
            entities[id] = entity;
            kept.Remove(entity);
            needsSweep |= refs.Contains(entity.Template) && referrers.Add(entity);
            Loop.Emit(() => Appeared?.Invoke(entity));
        }

        private void Move(Entity entity, Tile to, long ms)
        {
            var (move, facing) = (entity.State["move"], entity.Tile.Facing(to));
            if (ms > 0 && facing != null && move.Kind == JsonKind.Object && move["facing"].AsString() != facing)
                move["facing"] = facing;
            entity.Tile = to;
            entity.Glide.Head(to, ms, Loop.Now);
            Loop.Emit(Moved, entity, ms);
        }

        private void Change(Entity entity, string type, Json message)
        {
            switch (type)
            {
                case "state_change":
                    UpdateOne(entity, message["behavior"].AsString() ?? "", "state", message["state"]);
                    break;
                case "update":
                    Update(entity, message["state"], message["removed"]);
                    break;
                case "health_loss":
                    UpdateOne(entity, "health", "current", message["current"]);
                    Loop.Emit(() => Damaged?.Invoke(entity, message["amount"].AsLong(), Find(message["by"])));
                    break;
                case "die":
                    Loop.Emit(Died, entity, Find(message["by"]));
                    break;
                case "disappear":
                case "despawn":
                    Leave(entity, type == "despawn" ? Departure.Despawned : Departure.OutOfView);
                    break;
            }
        }

        private void UpdateOne(Entity entity, string behavior, string key, Json value)
        {
            var view = entity.State[behavior].Copy();
            view[key] = value;
            Update(entity, new Json { [behavior] = view }, Json.Null);
        }

        private void Update(Entity entity, Json state, Json removed)
        {
            var changed = state.Copy();
            foreach (var name in removed.Items.Select(name => name.AsString() ?? ""))
            {
                entity.State.Remove(name);
                changed[name] = state[name];
            }
            foreach (var (name, value) in state.Fields) entity.State[name] = value;
            needsSweep |= referrers.Contains(entity);
            Loop.Emit(Updated, entity, changed);
        }

        private void Leave(Entity entity, Departure why)
        {
            var wasInView = entity.InView;
            (entity.InView, needsSweep) = (false, true);
            referrers.Remove(entity);
            if (why == Departure.OutOfView) kept.Add(entity);
            else Drop(entity);
            if (wasInView) Loop.Emit(Disappeared, entity, why);
        }

        private void Drop(Entity entity)
        {
            kept.Remove(entity);
            entities.Remove(entity.Id);
        }

        private void Forget(Func<Entity, bool> which)
        {
            foreach (var entity in entities.Values.Where(which).ToList()) Leave(entity, Departure.Reset);
        }
    }
}
