# Fits an ordinal mixed model to each question that was answered on a scale in several conditions.
# It crosses the condition with the factors between people, and allows for genre.
# Run it in the export's folder: Rscript ordinal.R
library(ordinal)

factors <- character() # Those of [between] in study.toml.

read <- function(name) {
  read.csv(name, fileEncoding = "UTF-8-BOM", na.strings = "", check.names = FALSE)
}
people <- read("participants.csv")
people <- people[people$status == "finished" & tolower(people$excluded) != "true", ]
answers <- read("answers.csv")
answers <- answers[!is.na(answers$condition) & !is.na(answers$value) & is.na(answers$item_id), ]
between <- make.names(sprintf("between_%s", factors))
names(people)[match(factors, names(people))] <- between
answers <- merge(answers, people[c("participant", "design", between)])
lists <- read("lists.csv")
items <- strsplit(gsub("[][ ]", "", lists$items), ",")
sets <- vapply(items, function(ids) paste(sort(ids), collapse = ","), "")
answers$item_set <- sets[match(answers$list_id, lists$list_id)]
answers$genre <- lists$label[match(answers$list_id, lists$list_id)]

for (rows in split(answers, answers[c("design", "step", "question")], drop = TRUE)) {
  on_scale <- all(rows$value %% 1 == 0) && length(unique(rows$value)) %in% 2:11
  is_choice <- rows$step_type[1] == "choice"
  if (!on_scale || is_choice || length(unique(rows$condition)) < 2) next
  cat("\n==", rows$step[1], rows$question[1], "in design", rows$design[1], "\n")
  rows$answer <- ordered(rows$value)
  varies <- function(name) !anyNA(rows[[name]]) && length(unique(rows[[name]])) > 1
  crossed <- c("condition", Filter(varies, between))
  rows[crossed] <- lapply(rows[crossed], factor)
  terms <- c(paste(crossed, collapse = " * "), Filter(varies, "genre"))
  random <- character()
  for (group in c("participant", "item_set")) {
    rows[[group]] <- factor(rows[[group]])
    count <- nlevels(rows[[group]])
    least <- if (group == "item_set") length(unique(rows$condition)) + 1 else 3
    if (!anyNA(rows[[group]]) && count >= least && count <= nrow(rows) / 2) {
      random <- c(random, sprintf("(1 | %s)", group))
    }
  }
  formula <- reformulate(c(terms, random), "answer")
  try(print(summary(
    if (length(random) > 0) clmm(formula, data = rows) else clm(formula, data = rows)
  )))
}
