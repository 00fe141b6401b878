const rounded = (value) => Number(value.toPrecision(10));
const added = (values) => values.reduce((sum, value) => sum + value, 0);

function summary({ name, values }) {
  const sorted = [...values].sort((a, b) => a - b);
  const count = sorted.length;
  const mean = added(sorted) / count;
  const squares = added(sorted.map((value) => (value - mean) ** 2));
  return {
    name,
    count,
    total: rounded(added(sorted)),
    mean: rounded(mean),
    median: rounded((sorted[Math.floor((count - 1) / 2)] + sorted[Math.floor(count / 2)]) / 2),
    least: sorted[0],
    most: sorted[count - 1],
    deviation: count > 1 ? rounded(Math.sqrt(squares / (count - 1))) : null,
  };
}

export default class SummariseBee {
  execute({ payload }) {
    return { resultHoney: { type: "SummariesHoney", payload: { summaries: payload.series.map(summary) } } };
  }
}
