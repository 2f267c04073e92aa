/** What each part of the shown picture is marked with. */

import { computed } from "@preact/signals";

import type { Light } from "../engine/protocol";
import { outcome, picture, position, shown, specOf } from "../state/replay";

export const light = computed<Light | undefined>(() => position.value?.lights.find((it) => it.picture === shown.value));

/** For each part that is violated somewhere in the run, its first violation. */
export const flagged = computed(() => {
  const sites = (outcome.value?.sites ?? []).map((site, number) => ({ ...site, number }));
  const own = sites.filter((site) => site.picture === shown.value).reverse();
  return new Map(own.map(({ part, number }) => [part, number]));
});

/** The parts that this event violates. */
export const failed = computed(() => {
  const sites = position.value?.violations.map((number) => outcome.value?.sites[number]) ?? [];
  return sites.filter((site) => site?.picture === shown.value).map((site) => site?.part);
});

/** By part, how often the whole run reached it. */
export const counts = computed(() => {
  const elements = picture.value && specOf(picture.value)?.coverage;
  return picture.value?.parts.map(({ coverage }) => (coverage === null ? undefined : elements?.[coverage]?.count)) ?? [];
});

/** Each mark, the strongest first, with what a screen reader says of it. */
export const MARKS = { failed: "violated here", now: "this event", active: "under way", next: "may come next", passed: "passed" };

export function markOf(part: number): keyof typeof MARKS | undefined {
  if (failed.value.includes(part)) return "failed";
  return (["now", "active", "next", "passed"] as const).find((mark) => light.value?.[mark].includes(part));
}
