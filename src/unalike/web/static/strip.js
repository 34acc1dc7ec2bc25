// The strip: a chip for each list, moved by mouse, touch or keyboard to a position from 0 to 1.
(() => {
  const strip = document.querySelector(".strip");
  if (!strip) return;
  const STEPS = { ArrowRight: 0.02, ArrowUp: 0.02, ArrowLeft: -0.02, ArrowDown: -0.02, PageUp: 0.1, PageDown: -0.1, End: 1, Home: -1, " ": 0, Enter: 0 };
  const SNAP = 0.008; // Without it, a hand could not make an exact tie.
  const SHAKE = 4; // A hand that moves fewer pixels than this is clicking, not dragging.
  const track = strip.querySelector(".track");
  const chips = [...strip.querySelectorAll(".chip")];
  const inputOf = (chip) => chip.nextElementSibling;
  const isPlaced = (chip) => inputOf(chip).value !== "";
  const isOnStrip = (x) => x >= track.getBoundingClientRect().left;
  strip.style.setProperty("--chip", `${Math.max(...chips.map((chip) => chip.offsetWidth))}px`);
  let selected = null;
  let drag = null;

  function draw() {
    for (const chip of chips) {
      chip.style.left = isPlaced(chip) ? `${inputOf(chip).value * 100}%` : "";
      chip.ariaValueNow = Math.round(inputOf(chip).value * 100);
      chip.ariaValueText = isPlaced(chip) ? null : strip.dataset.notPlaced;
    }
  }
  function select(chip) {
    selected = chip;
    for (const each of chips) each.classList.toggle("selected", each === chip);
    chip.focus({ focusVisible: false, preventScroll: true });
  }
  function put(chip, position) {
    inputOf(chip).value = Number(Math.min(1, Math.max(0, position)).toFixed(3));
    inputOf(chip).dispatchEvent(new Event("change", { bubbles: true }));
  }
  function moveSelected(x) {
    const { left, width } = selected.parentElement.getBoundingClientRect();
    if (!isPlaced(selected) && !isOnStrip(x)) {
      selected.style.left = `${x - left}px`; // Not on the strip yet, so this is no answer.
      return;
    }
    const position = (x - left) / width;
    const others = chips.filter((chip) => chip !== selected && isPlaced(chip)).map((chip) => Number(inputOf(chip).value));
    put(selected, others.find((other) => Math.abs(other - position) < SNAP) ?? position);
  }

  track.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    event.preventDefault();
    // Browsers redirect a tap near a chip to that chip. On the strip, such a tap should place the selected chip.
    const exact = document.elementFromPoint(event.clientX, event.clientY);
    const target = selected && isOnStrip(event.clientX) ? exact : event.target;
    if (chips.includes(target)) {
      select(target);
      const { left, width } = selected.getBoundingClientRect();
      drag = { start: event.clientX, grip: event.clientX - left - width / 2 };
    } else if (selected) {
      drag = { begun: true, grip: 0 };
      moveSelected(event.clientX);
    }
    track.setPointerCapture(event.pointerId);
  });
  track.addEventListener("pointermove", (event) => {
    if (!drag || !event.isPrimary) return;
    drag.begun ||= Math.abs(event.clientX - drag.start) >= SHAKE;
    if (drag.begun) moveSelected(event.clientX - drag.grip);
  });
  track.addEventListener("lostpointercapture", () => {
    drag = null;
    draw();
  });
  for (const chip of chips) {
    chip.addEventListener("focus", () => chip === selected || select(chip));
    document.getElementById(chip.getAttribute("aria-labelledby")).addEventListener("click", () => select(chip));
    chip.addEventListener("keydown", (event) => {
      if (!(event.key in STEPS)) return;
      event.preventDefault();
      put(chip, Number(inputOf(chip).value || 0.5) + STEPS[event.key]);
    });
  }
  document.getElementById("page").addEventListener("change", draw);
})();
