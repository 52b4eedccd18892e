// The meadow, with things for a designer to edit.
import { startMeadow } from "./meadow.js";

export const GADGETS = {
  "templates/gadgets.toml": `
[gadget]
behaviors.solid = { on = true }
behaviors.health = { max = 5 }
behaviors.variant = { name = "brass" }
properties.gears = { type = "int", default = 3, min = 0, max = 9 }
properties.speed = { type = "float", default = 1.0 }
properties.wound = { type = "bool", default = false }
properties.label = { type = "string", default = "", save = true }
properties.mode = { type = "enum", values = ["slow", "fast"], default = "slow" }
properties.twin = { type = "ref", of = "gadget", sync = "server" }
properties.notes = { type = "list", default = ["a"] }
properties.prices = { type = "map", default = { log = 2 } }
properties.serial = { type = "int", default = 0, const = true }

[trap]
behaviors.trap = {}
`,
  "scripts/trap.py": `def on_start(self):
    sleep(50000)

def validate_disarm(self, player):
    return "too_rusty"

def perform_disarm(self, player):
    pass

def perform_spring(self, player):
    return 1 // 0
`,
};

export async function startWorkshop(t, files) {
  const server = await startMeadow(t, { ...GADGETS, ...files });
  return Object.assign(server, {
    inspect: (id) => server.admin("GET", `/entities/${id}`),
    all: async (template) => (await server.admin("GET", `/entities?template=${template}`)).entities,
    places: async (template) => (await server.all(template)).map(({ zone, x, y }) => `${zone} ${x},${y}`),
  });
}
