// set_local_display_theme, for the page. As on a board, it looks before it reports success.

export const THEME_TOOL = {
  name: "set_local_display_theme",
  interactionType: "action",
  schemaRevision: 1,
};

const THEMES = ["dark", "light"];
const LUMA_WEIGHTS = [0.299, 0.587, 0.114];
const MIDDLE_GREY = 128;

/** Returns the `status` and `result` to submit, and the `proof` behind them. */
export function runThemeTool(name, { theme, ...others }) {
  if (name !== THEME_TOOL.name || !THEMES.includes(theme) || Object.keys(others).length) {
    return { status: "failed", result: { reason: "executionFailed" } };
  }
  document.documentElement.dataset.theme = theme;
  const proof = "computed style";
  return appliedTheme() === theme
    ? { status: "succeeded", result: { theme }, proof }
    : { status: "unknown", result: { reason: "outcomeUnknown" }, proof };
}

/** An extension or a forced-colours mode can overrule the style sheet. */
function appliedTheme() {
  const { backgroundColor, color } = getComputedStyle(document.body);
  if (isDark(backgroundColor) === isDark(color)) return null;
  return isDark(backgroundColor) ? "dark" : "light";
}

function isDark(colour) {
  const channels = colour.match(/[\d.]+/g);
  const luma = LUMA_WEIGHTS.reduce((sum, weight, index) => sum + weight * channels[index], 0);
  return luma < MIDDLE_GREY;
}
