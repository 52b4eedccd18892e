// Builds the C# library with its console tests, and gives each of their scenarios what it needs.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { before, test } from "node:test";
import { promisify } from "node:util";
import { MEADOW, startMeadow } from "./meadow.js";
import { startProvider } from "./provider.js";
import { STREAMS, replay } from "./streams.js";
import { ADMIN_TOKEN, ROOT, onPath, startServer, writeFiles } from "./support.js";

const PACKAGE = path.join(ROOT, "clients/csharp");
const BUILT = path.join(ROOT, "target/csharp");
const QUIET = {
  DOTNET_CLI_TELEMETRY_OPTOUT: "1",
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "1",
  DOTNET_GENERATE_ASPNET_CERTIFICATE: "false",
  DOTNET_NOLOGO: "1",
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
};

const FILES = {
  "world.toml": `edition = 2\n${MEADOW["world.toml"]}`,
  "templates/all.toml": MEADOW["templates/all.toml"].replace("[walker]", "[walker]\nbehaviors.mason = {}"),
  "scripts/mason.py": `
def perform_build(self, player, x: int):
    commit(paint("collision", x, 5, 1))
    tell(self, "Built", channel="news", sender=self)
    return {"built": [x, 5]}

def perform_plan(self, player):
    show(self, "plan", body=[{"row": [{"input": "x", "type": "int"}, {"button": "Build", "request": "build"}]}])
`,
};

const dotnet = (words, env) => promisify(execFile)(onPath("dotnet"), words, { env: { ...process.env, ...QUIET, ...env } });
const run = (words, env) => dotnet([path.join(BUILT, "bin/Dormouse.Tests/debug/Dormouse.Tests.dll"), ...words], env);

function scenarios(file) {
  const source = fs.readFileSync(path.join(PACKAGE, "Tests~", file), "utf8");
  return [...source.matchAll(/public (?:async )?Task (\w+)\(\)/g)].map(([, name]) => name);
}

before(async () => {
  const [, example] = /```csharp(.*?)```/s.exec(fs.readFileSync(path.join(ROOT, "docs/csharp.md"), "utf8"));
  writeFiles(BUILT, { "Woodcutter.cs": example.replace(/"http:.*?"/, 'Environment.GetEnvironmentVariable("SERVER")') });
  const words = ["build", path.join(PACKAGE, "Tests~"), "--artifacts-path", BUILT, "--disable-build-servers"];
  await dotnet(words).catch(({ stdout }) => assert.fail(stdout));
});

for (const name of scenarios("Scripted.cs")) test(`C#: ${name}`, () => run([name]));

for (const name of scenarios("Live.cs")) {
  test(`C#: ${name}`, async (t) => {
    const provider = await startProvider(t);
    const server = await (name.endsWith("Demo") ? startServer(t) : startMeadow(t, FILES, provider.config));
    const running = run([name, server.url, ADMIN_TOKEN], { SERVER: server.url, ID_TOKEN: provider.sign() });
    // A scenario prints only to ask for a crash.
    let restart;
    running.child.stdout.once("data", () => (restart = server.stop("SIGKILL").then(() => server.start())));
    await running.finally(() => restart);
  });
}

for (const name of fs.readdirSync(STREAMS)) {
  test(`both libraries read the stream ${name} alike, and end where the server did`, async () => {
    const recording = JSON.parse(fs.readFileSync(path.join(STREAMS, name), "utf8"));
    const ours = replay(recording);
    assert.deepEqual(JSON.parse((await run(["replay", path.join(STREAMS, name)])).stdout), ours);
    const places = Object.entries(ours.entities).map(([id, entity]) => [id, entity.slice(0, 3)]);
    assert.deepEqual(Object.fromEntries(places), recording.places);
    const kinds = "appear chat damage despawn die disappear known move reset update";
    assert.equal([...new Set(ours.events.map(([kind]) => kind))].sort().join(" "), kinds);
  });
}

test("the Unity package has a .meta of its own for all that Unity imports", () => {
  const names = fs.readdirSync(PACKAGE, { recursive: true }).filter((name) => !name.includes("~"));
  const metas = names.filter((name) => name.endsWith(".meta")).sort();
  const needed = names.filter((name) => !name.endsWith(".meta")).map((name) => `${name}.meta`);
  assert.deepEqual(metas, needed.sort());
  const guids = metas.map((name) => /^guid: ([0-9a-f]{32})$/m.exec(fs.readFileSync(path.join(PACKAGE, name), "utf8"))[1]);
  assert.equal(new Set(guids).size, metas.length);
});
