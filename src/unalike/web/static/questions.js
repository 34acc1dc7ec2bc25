// Shows and hides questions as the answers above them change. The server decides what counts.
(() => {
  const form = document.getElementById("page");
  const conditional = [...form.querySelectorAll("[data-show-if]")];
  if (!conditional.length) return;

  const isDigit = (code) => /\p{Nd}/u.test(String.fromCodePoint(code));
  function plainDigit(digit) {
    let zero = digit.codePointAt(0);
    while (isDigit(zero - 1)) zero--;
    return (digit.codePointAt(0) - zero) % 10;
  }

  // Parses a number as forms/numbers.py does. It gives NaN if the server would reject the text.
  function readNumber({ value, dataset }) {
    const text = value.normalize("NFKC").trim().replace(/\p{Nd}/gu, plainDigit).replace(/['’٬]/g, " ").replace("٫", "·").replace("−", "-");
    const eitherWay = text.match(/^[+-]?(?!0)\d{1,3}([.,])(\d{3})$/);
    const grouped = text.match(/^([+-]?(?!0)\d{1,3}(?=([., ]))(?:\2\d{2,3})*\2\d{3})(?:(?!\2)[.,·](\d+))?$/);
    if (eitherWay && eitherWay[1] !== dataset.thousands) {
      if (eitherWay[1] !== dataset.decimal || eitherWay[2] === "000") return NaN;
    } else if (grouped) {
      return Number(`${grouped[1].replaceAll(grouped[2], "")}.${grouped[3] ?? 0}`);
    }
    return /^[+-]?(\d+[.,·]?\d*|[.,·]\d+)$/.test(text) ? Number(text.replace(/[,·]/, ".")) : NaN;
  }

  // The numbers or the text that a question was answered with. There are none if it is hidden.
  function given(name) {
    const group = form.querySelector(`[data-field="${CSS.escape(name)}"]`);
    if (group.hidden || group.querySelector("[value=dont_understand]:checked")) return [];
    const number = group.querySelector("[data-decimal]");
    if (number) return [readNumber(number)].filter(Number.isFinite);
    const text = group.querySelector("textarea");
    if (text) return [text.value.trim()].filter(Boolean);
    return [...group.querySelectorAll(":checked")].map((option) => Number(option.value));
  }

  function isMet({ field, answered, any_of, none_of = [], at_least = -Infinity, above = -Infinity, at_most = Infinity, below = Infinity }) {
    const values = given(field);
    if (!values.length || answered === false) return !values.length && answered === false;
    const isWithin = (value) => typeof value === "string" || (value >= at_least && value > above && value <= at_most && value < below);
    const isAmong = (named) => values.some((value) => named.includes(value));
    return values.some(isWithin) && (!any_of || isAmong(any_of)) && !isAmong(none_of);
  }

  // Go from top to bottom, since a question always comes after those that it depends on.
  function update() {
    for (const group of conditional) {
      const holds = (condition) => condition.some((criteria) => criteria.every(isMet));
      group.hidden = !JSON.parse(group.dataset.showIf).every(holds);
      const question = group.closest(".question");
      question.hidden = !question.querySelector("fieldset:not([hidden])");
    }
  }

  for (const event of ["input", "change"]) form.addEventListener(event, update);
  // Do not send the answers to hidden questions.
  form.addEventListener("formdata", ({ formData }) => {
    for (const group of conditional.filter((group) => group.hidden)) formData.delete(group.dataset.field);
  });
  update();
})();
