#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Dormouse
{
    /// <summary>Finds walks as the server would, by A*, among the entities as they stood when it was made.</summary>
    internal sealed class Pathfinder
    {
        /// <summary>Tiles that one search may expand. A goal that costs more is left to the server.</summary>
        private const int SearchBudget = 20_000;

        private static readonly double Diagonal = Math.Sqrt(2);

        private readonly HashSet<Tile> solids = new HashSet<Tile>(), portals = new HashSet<Tile>();
        private readonly Terrain terrain;
        private readonly bool diagonal;

        public Pathfinder(Terrain terrain, IEnumerable<Entity> entities, bool diagonal)
        {
            (this.terrain, this.diagonal) = (terrain, diagonal);
            foreach (var entity in entities.Where(entity => entity.InView))
            {
                if (entity.State["solid"]["on"].AsBool()) solids.Add(entity.Tile);
                if (entity.Definition["behaviors"].Has("portal")) portals.Add(entity.Tile);
            }
        }

        public bool CanStep(Tile from, Tile to) => CanStep(from, to, solids.Contains);

        /// <summary>The tiles after <paramref name="from"/>. <paramref name="beside"/> ends it where the goal is in reach.</summary>
        public List<Tile>? Find(Tile from, Tile goal, bool beside = false)
        {
            if (!beside && (!terrain.IsOpen(goal) || solids.Contains(goal))) return null;
            Node? Walk(Func<Tile, bool> blocked) => Search(from, goal, blocked, beside ? 1 : 0)
                .FirstOrDefault(node => beside ? terrain.InReach(node.Tile, goal, solids.Contains) : node.Tile == goal);
            // It goes round a portal, unless that is the goal or the only way.
            var end = Walk(tile => solids.Contains(tile) || tile != goal && portals.Contains(tile));
            if (end == null && portals.Count > 0) end = Walk(solids.Contains);
            if (end == null) return null;
            var tiles = new List<Tile>();
            for (var node = end; node.From != null; node = node.From) tiles.Add(node.Tile);
            tiles.Reverse();
            return tiles;
        }

        /// <summary>Of the tiles that can be walked to, the nearest to the goal.</summary>
        public Tile Nearest(Tile from, Tile goal)
        {
            var best = from;
            foreach (var node in Search(from, goal, tile => solids.Contains(tile) || portals.Contains(tile), 1))
            {
                if (node.Tile.Distance(goal) <= 1) return node.Tile;
                if (node.Tile.StraightDistance(goal) < best.StraightDistance(goal)) best = node.Tile;
            }
            return best;
        }

        /// <summary>The length of the shortest walk on open ground, to within <paramref name="slack"/>.</summary>
        private static double Octile(Tile a, Tile b, int slack)
        {
            var (across, down) = (Math.Max(0, Math.Abs(a.X - b.X) - slack), Math.Max(0, Math.Abs(a.Y - b.Y) - slack));
            return Math.Max(across, down) + (Diagonal - 1) * Math.Min(across, down);
        }

        private bool CanStep(Tile from, Tile to, Func<Tile, bool> blocked) =>
            (diagonal || from.X == to.X || from.Y == to.Y) && terrain.CanStep(from, to, blocked);

        private IEnumerable<Node> Search(Tile from, Tile goal, Func<Tile, bool> blocked, int slack)
        {
            // .NET Standard has no priority queue. The index into `nodes` breaks ties.
            var nodes = new List<Node> { new Node(from, 0, null) };
            var frontier = new SortedSet<(double Estimate, int Index)> { (0, 0) };
            var costs = new Dictionary<Tile, double> { [from] = 0 };
            for (var budget = SearchBudget; budget > 0 && frontier.Count > 0; budget--)
            {
                var node = nodes[frontier.Min.Index];
                frontier.Remove(frontier.Min);
                yield return node;
                for (var way = 0; way < 9; way++)
                {
                    var next = node.Tile.Offset(way % 3 - 1, way / 3 - 1);
                    var cost = node.Cost + (way % 2 == 1 ? 1 : Diagonal);
                    // The margin keeps rounding from reopening a tile that was reached by an equal walk.
                    var isShorter = cost < costs.GetValueOrDefault(next, double.PositiveInfinity) - 1e-9;
                    if (!isShorter || !CanStep(node.Tile, next, blocked)) continue;
                    costs[next] = cost;
                    frontier.Add((cost + Octile(next, goal, slack), nodes.Count));
                    nodes.Add(new Node(next, cost, node));
                }
            }
        }

        private sealed class Node
        {
            public readonly Tile Tile;
            public readonly double Cost;
            public readonly Node? From;

            public Node(Tile tile, double cost, Node? from) => (Tile, Cost, From) = (tile, cost, from);
        }
    }
}
