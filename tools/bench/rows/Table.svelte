<script>
import { build } from "./data.js";

// As in Svelte's own entry in js-framework-benchmark: a raw list of rows that each hold their label as a state.
class Row {
  label = $state.raw();

  constructor({ id, label }) {
    this.id = id;
    this.label = label;
  }
}

let rows = $state.raw([]);
let selected = $state.raw(0);

const more = () => build(1000).map((row) => new Row(row));

function update() {
  for (let at = 0; at < rows.length; at += 10) rows[at].label += " !!!";
}
</script>

<div><button id="create" onclick={() => (rows = more())}>create</button
><button id="append" onclick={() => (rows = [...rows, ...more()])}>append</button
><button id="update" onclick={update}>update</button
><button id="swap" onclick={() => (rows = rows.with(1, rows[998]).with(998, rows[1]))}>swap</button
><button id="clear" onclick={() => (rows = [])}>clear</button
><table><tbody>{#each rows as row (row)}<tr class={row.id === selected ? "danger" : null}
><td>{row.id}</td
><td><a class="select" onclick={() => (selected = row.id)}>{row.label}</a></td
><td><a class="remove" onclick={() => (rows = rows.filter((other) => other !== row))}><span aria-hidden="true">x</span></a></td
><td></td
></tr>{/each}</tbody></table></div>
