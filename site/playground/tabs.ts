/** Gives a tablist its arrow keys, and calls `onPick` with the tab that the reader picks. */
export function handleTabs(list: HTMLElement, onPick: (tab: HTMLElement) => void) {
  list.addEventListener("click", ({ target }) => {
    const tab = (target as Element).closest<HTMLElement>("[role=tab]");
    if (tab) onPick(tab);
  });
  list.addEventListener("keydown", (event) => {
    const tabs = [...list.querySelectorAll<HTMLElement>("[role=tab]")];
    const here = tabs.indexOf(event.target as HTMLElement);
    const next = { ArrowLeft: here - 1, ArrowRight: here + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    const tab = tabs.at(next % tabs.length) as HTMLElement;
    onPick(tab);
    tab.focus();
  });
}

export function markSelected(list: HTMLElement, selected: HTMLElement) {
  for (const tab of list.querySelectorAll<HTMLElement>("[role=tab]")) {
    tab.ariaSelected = String(tab === selected);
    tab.tabIndex = tab === selected ? 0 : -1;
  }
}
