R"page(
)page"
