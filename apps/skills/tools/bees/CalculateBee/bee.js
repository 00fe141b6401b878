function evaluate(sum) {
  const tokens = sum.match(/\d*\.?\d+|\S/g) ?? [];
  const take = (...signs) => signs.includes(tokens[0]) && tokens.shift();

  function atom() {
    if (!take("(")) return Number(tokens.shift());
    const value = terms();
    return take(")") ? value : Number.NaN;
  }
  function power() {
    if (take("-", "−")) return -power();
    const base = atom();
    if (!take("^")) return base;
    const exponent = power();
    return Number.isNaN(base) ? base : base ** exponent;
  }
  function factors() {
    let value = power();
    for (;;) {
      if (take("*", "×")) value *= power();
      else if (take("/", "÷")) value /= power();
      else return value;
    }
  }
  function terms() {
    let value = factors();
    for (;;) {
      if (take("+")) value += factors();
      else if (take("-", "−")) value -= factors();
      else return value;
    }
  }

  const value = terms();
  if (tokens.length || !Number.isFinite(value)) {
    const message = `“${sum}” has no value. Use only plain numbers, + - * / ^ and brackets, and do not divide by 0.`;
    throw { errorHoney: { type: "ErrorHoney", payload: { code: "bad-sum", message } } };
  }
  return Number(value.toPrecision(12));
}

export default class CalculateBee {
  execute({ payload }) {
    const values = payload.sums.map((sum) => ({ sum, value: evaluate(sum) }));
    return { resultHoney: { type: "ValuesHoney", payload: { values } } };
  }
}
