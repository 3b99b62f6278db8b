// The floor: each operation does just the DOM calls that it needs.

import { build } from "./data.js";

const buttons = ["create", "append", "update", "swap", "clear"].map((id) => `<button id="${id}">${id}</button>`);
document.body.innerHTML = `<div>${buttons.join("")}<table><tbody></tbody></table></div>`;

const body = document.querySelector("tbody");
const model = document.createElement("tr");
model.innerHTML =
  '<td> </td><td><a class="select"> </a></td><td><a class="remove"><span aria-hidden="true">x</span></a></td><td></td>';

let rows = [];
let selected = null;

function append() {
  for (const { id, label } of build(1000)) {
    const element = model.cloneNode(true);
    const text = element.firstChild.nextSibling.firstChild.firstChild;
    element.firstChild.firstChild.data = id;
    text.data = label;
    rows.push({ element, text });
    body.appendChild(element);
  }
}

function clear() {
  body.textContent = "";
  rows = [];
}

const actions = {
  append,
  clear,
  create() {
    clear();
    append();
  },
  update() {
    for (let at = 0; at < rows.length; at += 10) rows[at].text.data += " !!!";
  },
  swap() {
    [rows[1], rows[998]] = [rows[998], rows[1]];
    body.insertBefore(rows[1].element, rows[2].element);
    body.insertBefore(rows[998].element, rows[999].element);
  },
  select(element) {
    selected?.removeAttribute("class");
    element.className = "danger";
    selected = element;
  },
  remove(element) {
    rows = rows.filter((row) => row.element !== element);
    element.remove();
  },
};

document.body.onclick = ({ target }) => actions[target.id || target.className](target.closest("tr"));
