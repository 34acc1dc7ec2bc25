import unalike


def test_one_title_needs_no_list(sample):
    study = unalike.prestudy(sample, "The Matrix", users=3)
    assert list(study.neighbours) == [sample.titles.label(sample.titles.resolve("The Matrix"))]
