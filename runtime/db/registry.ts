import { getOrAdd } from "../context/maps.ts";
import type { Program } from "../context/program.ts";
import type { Driver } from "./driver.ts";
import type { Purpose, Target } from "./target.ts";

type Closable = Pick<Driver, "rest">;

/** Gives one driver for one database, however its target is spelt, and closes them all when the program stops. */
export class Registry {
  private readonly drivers = new Map<string, Driver>();
  private readonly pools = new Map<string, Closable>();
  private readonly files = new Set<string>();

  constructor(private readonly program: Program) {
    program.databaseFiles.add((path) => this.files.has(path));
    program.onClose(() => Promise.all([...this.drivers.values(), ...this.pools.values()].map((each) => each.rest())));
  }

  /** Connections that several drivers use. They are closed at the end even if none of those drivers was registered. */
  sharedPool<Pool extends Closable>(key: string, make: () => Pool): Pool {
    return getOrAdd(this.pools, key, make) as Pool;
  }

  /** Like `driverFor`, but a new driver is not registered. Use it while the database may not exist. */
  peek(target: Target, purpose: Purpose = "program"): Driver {
    const key = target.identify(this.program.host, purpose);
    return (key === null ? undefined : this.drivers.get(key)) ?? target.newDriver(this.program, purpose);
  }

  driverFor(target: Target, purpose: Purpose = "program"): Driver {
    const { host } = this.program;
    const driver = this.peek(target, purpose);
    const key = target.identify(host, purpose);
    if (key !== null) this.drivers.set(key, driver);
    const path = target.file === null ? null : host.resolvePath(target.file);
    if (path !== null) this.files.add(path.toLowerCase());
    return driver;
  }
}
