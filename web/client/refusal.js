/** Why something was not done: `reason` is a stable word for programs, and `message` a sentence for people. */
export class Refusal extends Error {
  /** @param {string} reason @param {string} message @param {{detail?: string, updateUrl?: string, cause?: unknown}} [details] */
  constructor(reason, message, { detail, updateUrl, ...options } = {}) {
    super(message, options);
    this.name = "Refusal";
    /** @readonly */
    this.reason = reason;
    /** Tells apart the causes of one `reason`, such as `declined` and `timed_out`. @readonly */
    this.detail = detail;
    /** With `outdated`: where to get a newer client. @readonly */
    this.updateUrl = updateUrl;
  }
}

export const cancelled = () => new Refusal("cancelled", "That was called off.");

/** @param {unknown} [cause] */
export const disconnected = (cause) => new Refusal("disconnected", "There is no connection to the server.", { cause });
