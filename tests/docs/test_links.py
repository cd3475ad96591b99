import pytest

from tests.docs.pages import PAGES, anchors_of, local_links_of, prose_of

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@each_page
def test_links_and_images_lead_to_a_file_and_its_heading(page):
    assert [link for link in local_links_of(page) if not resolves(page, link)] == []


@each_page
def test_no_fence_is_left_that_the_examples_test_would_miss(page):
    assert "```" not in prose_of(page)


def test_every_page_is_linked_from_another():
    linked = {(page.parent / link.partition("#")[0]).resolve() for page in PAGES for link in local_links_of(page)}
    assert [page.name for page in PAGES[1:] if page.resolve() not in linked] == []
