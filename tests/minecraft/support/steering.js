// Obeys cues. It is given a body's controls and the bridge's lines, and knows neither the house nor where it is.

/** Resolves with true on `arrived`, or with false once `signal` aborts. */
export async function obey(controls, latestCue, signal) {
  let [line, bearing, isClimbing] = [undefined, 0, false];
  await controls.untilTick(() => {
    if (line !== latestCue()) {
      line = latestCue();
      bearing = line.bearing;
    }
    // Someone who has climbed a ladder holds on until they have stepped off it.
    isClimbing = line?.cue === "up" || (isClimbing && line.cue !== "down" && controls.isOnLadder());
    if (line?.cue === "up") controls.climb();
    else if (Number.isFinite(line?.bearing)) bearing = controls.head(bearing, { jump: isClimbing });
    else controls.letGo();
    return signal.aborted || line?.cue === "arrived";
  });
  controls.letGo();
  return line?.cue === "arrived";
}
