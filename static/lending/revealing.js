// A guard who goes on to another of the volunteers' pages still owes their sealed verdicts.

import { Unreachable } from "./api.js";
import { commitAll, revealAll } from "./verdicts.js";

const AFTER_TROUBLE_S = 15;

async function reveal() {
  const seconds = await commitAll()
    .then(revealAll)
    .catch((error) => error instanceof Unreachable && AFTER_TROUBLE_S);
  if (seconds) setTimeout(reveal, 1000 * seconds);
}

reveal();
