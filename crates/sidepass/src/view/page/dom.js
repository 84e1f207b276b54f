// Small tools for building the page. Text only ever becomes text nodes.

const byId = (id) => document.getElementById(id);

const parsed = new Map();

/** One of the blocks of JSON that sidepass put in the page. */
function data(id) {
  if (!parsed.has(id)) parsed.set(id, JSON.parse(byId(id).textContent));
  return parsed.get(id);
}

const [groups, items, files, pageNotes] = data("index");

function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  made.className = classes;
  children.flat().forEach((child) => made.append(child));
  return made;
}

/** Makes an element one that a click, or the arrow keys and Enter, can choose. */
function choosable(made, action) {
  made.tabIndex = -1;
  made.onclick = (event) => {
    event.stopPropagation();
    event.preventDefault();
    action(event);
  };
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const range = (start, end) => Array.from({ length: Math.max(0, end - start) }, (_, index) => start + index);

/** Scrolls a box so that an element in it is in the middle, unless it is in sight already. */
function bringIntoView(box, target) {
  const [outer, inner] = [box, target].map((each) => each.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.top + box.clientHeight) {
    box.scrollTop += inner.top - outer.top - Math.max(0, box.clientHeight - inner.height) / 2;
  }
  if (inner.left < outer.left || inner.right > outer.left + box.clientWidth) {
    box.scrollLeft += inner.left - outer.left - Math.max(0, box.clientWidth - inner.width) / 2;
  }
}

/** Gives a class to these elements, and takes it from all others in a box. */
function giveClass(box, name, elements) {
  box.querySelectorAll(`.${name}`).forEach((each) => each.classList.remove(name));
  elements.forEach((each) => each?.classList.add(name));
}
