import { parseDuration } from "../src/duration.js";

const form = document.querySelector("form");
const output = document.querySelector("output");

function convert(event) {
  event?.preventDefault();
  try {
    output.value = `${parseDuration(form.elements.text.value)} ms`;
    output.className = "";
  } catch (error) {
    output.value = error.message;
    output.className = "error";
  }
}

form.addEventListener("submit", convert);
convert();
