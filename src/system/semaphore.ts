/** Shares a capacity among callers, first come, first served. */
export class Semaphore {
  private free: number;
  private readonly waiting: { weight: number; admit: () => void }[] = [];

  constructor(readonly capacity: number) {
    this.free = capacity;
  }

  /** Runs `work` once `weight` of the capacity is free. A weight of `capacity` runs it alone. */
  async use<T>(work: () => Promise<T>, weight = 1): Promise<T> {
    await new Promise<void>((admit) => {
      this.waiting.push({ weight, admit });
      this.admitWaiting();
    });
    try {
      return await work();
    } finally {
      this.free += weight;
      this.admitWaiting();
    }
  }

  private admitWaiting(): void {
    for (let next = this.waiting[0]; next && next.weight <= this.free; next = this.waiting[0]) {
      this.waiting.shift();
      this.free -= next.weight;
      next.admit();
    }
  }
}
