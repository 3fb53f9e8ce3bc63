/** Remembers what was used last, up to a total weight. */
export class Recent<Value> {
  private readonly values = new Map<string, Value>();
  private weight = 0;

  constructor(
    private readonly limit: number,
    private readonly weigh: (value: Value) => number = () => 1,
  ) {}

  get(key: string): Value | undefined {
    const value = this.values.get(key);
    if (value !== undefined && this.values.delete(key)) this.values.set(key, value);
    return value;
  }

  /** A key stands for one value for good, so one that is known keeps its first. */
  keep(key: string, value: Value): Value {
    const known = this.get(key);
    if (known !== undefined) return known;
    this.values.set(key, value);
    this.weight += this.weigh(value);
    for (const [oldest, old] of this.values) {
      if (this.weight <= this.limit || oldest === key) break;
      this.values.delete(oldest);
      this.weight -= this.weigh(old);
    }
    return value;
  }
}
