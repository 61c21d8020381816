// What a level of proof cannot see, so that a success is never shown as more than it is.

import { badge, statusBadge } from "./dom.js";

const UNSEEN_FAULTS = new Map([
  ["registers", ["stuck"]],
  ["ack", ["stuck", "brownout"]],
  ["none", ["stuck", "brownout", "unplugged"]],
]);
const FAULT_NAMES = { stuck: "a stuck panel", brownout: "a brown-out", unplugged: "dead lines" };

export const isUnseen = ({ proof, fault }) => UNSEEN_FAULTS.get(proof)?.includes(fault) ?? false;

/** Empty for a proof that sees every fault. */
export function blindSpots(proof) {
  const names = UNSEEN_FAULTS.get(proof)?.map((fault) => FAULT_NAMES[fault]);
  if (!names) return "";
  const list = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names);
  return `This board cannot see ${list}: its proof is ${proof}.`;
}

/** A call has a `status`. One that changes a display has its `proof`, and the `fault` then on. */
export function callBadges(call) {
  const status =
    call.status === "succeeded" && isUnseen(call)
      ? badge("succeeded, says the board", "doubtful")
      : statusBadge(call.status);
  return call.proof ? [status, badge(`proof: ${call.proof}`)] : [status];
}

export function proofNotice(call) {
  const warning = isUnseen(call) ? ` The panel was ${call.fault}, so trust the picture.` : "";
  return blindSpots(call.proof) + warning;
}
