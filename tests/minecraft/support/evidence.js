// Keeps what is needed to explain a failed drill.

import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

function describe({ position, yaw, cue, drawn }, tick) {
  const figures = [tick / 20, ...position.toArray(), ((((yaw * 180) / Math.PI) % 360) + 360) % 360];
  return [...figures.map((figure) => figure.toFixed(2)), drawn.length, cue?.cue, cue?.bearing, cue?.left_m].join("\t");
}

/** Writes each player's way out and first drawn route, the logs and the server's export, and returns their directory. */
export async function keepEvidence(seed, station, server, players) {
  const directory = mkdtempSync(join(tmpdir(), `hoseline-minecraft-${seed}-`));
  const write = (name, text) => writeFileSync(join(directory, name), text);
  write("server.log", server.log);
  for (const { name, trace, bridge } of players) {
    write(`${name}.tsv`, ["s\tX\tY\tZ\tyaw\tdrawn\tcue\tbearing\tleft_m", ...trace.map(describe), ""].join("\n"));
    write(`${name}.route.json`, JSON.stringify(trace.find(({ drawn }) => drawn.length > 0)?.drawn ?? []));
    write(`${name}.log`, bridge?.log ?? "");
  }
  await station.run("export", "--out", join(directory, "export")).catch((error) => write("export.log", error.message));
  return directory;
}
