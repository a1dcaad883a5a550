// Walks an itinerary by sight.

const REACHED_M = 0.2;
const MOST_TICKS_PER_LEG = 200;

/** In degrees from straight ahead, right positive. */
export function bearingTo({ position, yaw }, target) {
  const angle = Math.atan2(position.x - target.x, target.z - position.z) - yaw;
  return (Math.atan2(Math.sin(angle), Math.cos(angle)) * 180) / Math.PI;
}

export async function wander(body, legs) {
  const { controls } = body;
  let [index, ticks, isClimbing] = [0, 0, false];
  const isDone = ({ to, height }, { x, y, z }) =>
    to ? Math.hypot(to.x - x, to.z - z) < REACHED_M : isClimbing ? y >= height : y <= height;

  await controls.untilTick(() => {
    const { pose } = body;
    if (isDone(legs[index], pose.position)) {
      if (++index === legs.length) return true;
      ticks = 0;
      isClimbing ||= legs[index].height > pose.position.y;
    }
    const { to } = legs[index];
    isClimbing &&= controls.isOnLadder();
    if (to) controls.head(bearingTo(pose, to), { jump: isClimbing });
    else if (isClimbing) controls.climb();
    else controls.letGo();
    return ++ticks > MOST_TICKS_PER_LEG;
  });
  controls.letGo();
  if (index < legs.length) throw new Error(`stuck at ${body.pose.position} on ${JSON.stringify(legs[index])}`);
}
