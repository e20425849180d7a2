from tests.document.links.reading import found

CONTRACT = (
    "# Master Services Agreement",
    'This agreement is between Acme Ltd (the "Supplier") and Bolt plc.',
    "## 1. Definitions",
    '1.1 "Business Day" means a weekday. Banks must be open.',
    "1.2 Headings do not bind.",
    "## 2. Payment",
    "2.1 The Supplier shall:",
    "(a) invoice monthly; and",
    "(b) keep records of:",
    "(i) hours; and",
    "(ii) costs.",
    "2.2 Invoices fall due in ten Business Days.",
    "## 3. Termination",
)
SCHEDULE = ("## Schedule 1 Fees", "1.1 Rates are fixed.", "1.2 Travel is extra.")


def test_numbered_paragraphs_and_their_lettered_parts_are_targets():
    contract = found(
        *CONTRACT, "3.1 Subject to clause 2.1(b)(ii), Section 2.2 and clause 1, it ends."
    )
    costs, due, definitions = contract.reached()
    assert (costs, due) == ("(ii) costs.", "2.2 Invoices fall due in ten Business Days.")
    assert definitions.startswith("## 1. Definitions")
    assert definitions.endswith("Headings do not bind.")
    assert contract.target("section:2.1/b").endswith("(ii) costs.")


def test_a_range_links_every_member_and_shows_the_stale_one():
    assert found(*CONTRACT, "3.1 Clauses 2.1 to 2.3 survive.").places() == ["2.1", "2.2", None]


def test_a_line_that_starts_with_a_citation_is_not_that_clause():
    contract = found(*CONTRACT, "Section 2.2 does not apply to refunds.")
    assert contract.reached() == ["2.2 Invoices fall due in ten Business Days."]


def test_numbering_that_restarts_in_a_schedule_is_told_apart():
    contract = found(
        *CONTRACT,
        "3.1 See clause 1.2 and paragraph 1.2 of Schedule 1.",
        *SCHEDULE,
        "1.3 Clause 1.2 applies, but clause 1.2 of the Agreement does not.",
    )
    main, schedule = "1.2 Headings do not bind.", "1.2 Travel is extra."
    assert contract.reached() == [main, schedule, schedule, main]


def test_sections_of_other_texts_are_not_this_one_s():
    contract = found(
        *CONTRACT,
        '3.1 The Data Protection Act 2018 (the "DPA") applies. Section 2 of the DPA, Article 1 GDPR'
        " and Section 2.2 of the Escrow Agreement prevail over Section 2.2 hereof.",
    )
    assert contract.places() == [
        "dataprotectionact",
        "dataprotectionact section:2",
        "gdpr clause:1",
        "escrowagreement section:2.2",
        "2.2",
    ]


def test_a_contract_that_names_itself_cites_itself():
    contract = found(*CONTRACT, "3.1 Section 2.2 of the Master Services Agreement is waived.")
    assert contract.places() == ["2.2"]


def test_neighbours_and_bare_letters_are_found_from_where_they_stand():
    contract = found(
        *CONTRACT,
        "3.1 Either party may end it.",
        "3.2 Notice under the preceding section must:",
        "(a) be written; and",
        "(b) despite paragraph (a), be read aloud.",
    )
    assert contract.places() == ["3.1", "3.2(a)"]


def test_a_defined_term_leads_to_its_sentence_from_its_plural_too():
    contract = found(*CONTRACT)
    assert contract.leads("term") == [("Supplier", "Supplier"), ("Business Days", "Business Day")]
    assert contract.target("term:businessday") == '1.1 "Business Day" means a weekday.'


def test_a_contract_with_no_headings_has_clauses_all_the_same():
    lease = found("1. The rent is due monthly.", "2. Late rent under clause 1 bears interest.")
    assert lease.reached() == ["1. The rent is due monthly."]


def test_articles_hold_their_sections_and_numbered_paragraphs():
    bylaws = found(
        *("# ARTICLE I", "Section 1. Offices are in Dover.", "Section 2. Seals are round."),
        *("# ARTICLE II", "Section 1. Members meet yearly.", "Section 2. See Section 1."),
        *(
            "# ARTICLE III",
            "1. Votes are secret.",
            "2. Article I, Section 2 and Article III(1) bind.",
        ),
    )
    assert bylaws.reached() == [
        "Section 1. Members meet yearly.",
        "Section 2. Seals are round.",
        "1. Votes are secret.",
    ]


def test_an_amendment_cites_the_agreement_that_it_amends():
    amendment = found(
        'This amends the Supply Agreement dated 1 May 2020 (the "Agreement").',
        *("1. Section 2 of the Agreement is deleted.", "2. Section 1 takes effect today."),
    )
    assert amendment.places("section", "clause") == ["supplyagreement section:2", "1"]


def test_a_heading_about_another_agreement_does_not_hold_that_agreement_s_clauses():
    contract = found(*CONTRACT, "## Escrow Agreement", "See Section 4 of the Escrow Agreement.")
    assert contract.places() == ["escrowagreement section:4"]
