// The shape of a run between segments. It is plain JSON.
//
// A run is a tree. A frame is one instance of a Dance, with one branch, or more after a fork. A branch stands at a
// step, and is blocked there by its `wait`, by the child frames of its `brood`, or at a join.

export const MAX_BRANCHES = 1000;

export const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);

export const childrenOf = (branch) => branch.brood?.running ?? [];

/** Calls `visit(frame, path)` for every frame. A path lists the [frame, branch] pairs above it. */
export function eachFrame(frame, visit, path = []) {
  visit(frame, path);
  for (const branch of frame.branches) {
    for (const child of childrenOf(branch)) eachFrame(child, visit, [...path, [frame, branch]]);
  }
}

/** Everything that can move a run: a Honey for a wait, or a time. Each names its place. */
export function triggers(root) {
  const found = [];
  eachFrame(root, (frame, path) => {
    if (frame.expires !== undefined) found.push({ kind: "expires", due: frame.expires, path, frame });
    for (const branch of frame.branches) {
      const { wait, deadline } = branch;
      if (wait) found.push({ kind: wait.types ? "honey" : "until", due: wait.until, path, frame, branch });
      if (deadline !== undefined) found.push({ kind: "deadline", due: deadline, path, frame, branch });
    }
  });
  return found;
}

/** A waiting run, with what its host must know to find it again. */
export function summary(root, epoch, parent) {
  const all = triggers(root);
  const claims = [];
  const people = new Set();
  eachFrame(root, (frame) => {
    if (frame.claim !== undefined) claims.push(frame.claim);
    const owed = [...frame.rollbacks, ...frame.branches.flatMap(({ brood }) => brood?.rollbacks ?? [])];
    const parts = [frame, frame.end, frame.retryFrom?.branch, ...frame.branches];
    for (const part of [...parts, ...owed.flatMap((each) => [each.frame, each.branch])]) {
      if (part?.by) people.add(part.by);
    }
  });
  const waits = all
    .filter(({ kind }) => kind === "honey")
    .map(({ frame, branch }) => ({ ...branch.wait, dance: frame.dance, step: branch.step, starter: frame.by }));
  const due = all.reduce((least, each) => Math.min(least, each.due ?? least), Number.POSITIVE_INFINITY);
  const { id, dance, claim = id } = root;
  return { id, dance, instance: claim, parent, root, epoch, waits, claims, people: [...people], due };
}
