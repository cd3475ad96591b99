/** Load the rules and the agent. Give the bytes of rules.wasm and data.bin yourself if they cannot be fetched. */
export function load(files?: { code?: BufferSource; data?: ArrayBuffer | Uint8Array }): Promise<Rules>;

export interface Rules {
  readonly game: string;
  readonly players: number;
  /** The kind of agent that was exported, such as "planner". */
  readonly agent: string;
  /** The level that `choose` plays by default, or null if the agent is not the planner. */
  readonly level: number | null;
  /** The name of every action, and of every outcome of chance. */
  readonly actions: string[];
  readonly outcomes: string[];
  /** Every option, with the whole board and deck. */
  readonly options: Record<string, any>;
  /** With `chance: "manual"` the game waits at each deal and throw, and you play its outcome. */
  newGame(settings?: { seed?: number; chance?: "auto" | "manual" }): Game;
  /** Go on from what `save` or `record` gave, or from a record that Kreeda wrote under these rules, with fresh luck. */
  restore(saved: string | object): Game;
}

/** A call that throws changes nothing. */
export interface Game {
  readonly over: boolean;
  /** Whether the round cap ended it, with no winner. */
  readonly capped: boolean;
  /** The seat to act; "chance" only with `chance: "manual"`; null once the game is over. */
  readonly actor: number | "chance" | null;
  readonly round: number;
  /** The names that `play` takes now. */
  readonly legal: string[];
  /** While chance is to act, the probability of each outcome. They may tell of hidden cards. */
  readonly chances: Record<string, number>;
  /** By seat; all 0 until the game has finished. */
  readonly rewards: number[];
  /** Every step so far, such as "0: end" or "chance: die 3". They name hidden cards. */
  readonly steps: string[];
  /** Play an action or an outcome. With `seat`, it is refused unless that seat is to act. */
  play(name: string, settings?: { seat?: number | "chance" }): void;
  /** Give the agent's action for the seat to act, from what that seat can see. Levels run from 1 to 10. */
  choose(settings?: { level?: number; seed?: number }): string;
  /** Give what a seat sees, by name. `house_rule.question` is the text of a question that is to be answered. */
  observe(seat: number): Record<string, any>;
  /** Give every seat's chance to win, as this seat can judge it. It needs the planner. */
  winChances(seat: number): number[];
  /** Give the acting seat's chance to win after each legal action, the best first. It needs the planner. */
  actionValues(): { action: string; value: number }[];
  /** Give each legal action's probability, and the reward that the acting seat expects. It needs ppo. */
  policy(): { probabilities: Record<string, number>; value: number };
  /** Give the game so far as data. As JSON, `kreeda replay` opens it. It holds every hidden card. */
  record(): Record<string, any>;
  /** Give the record as JSON, for `restore`. */
  save(): string;
}
