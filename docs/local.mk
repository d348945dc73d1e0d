dist_man_MANS = docs/apertest.1
dist_doc_DATA = README.md
manualdir = $(docdir)/docs
dist_manual_DATA = docs/aperture.md docs/architecture.md docs/backends.md docs/causes.md \
	docs/changelog.md docs/compare.md docs/doctor.md docs/format.md docs/format-1.schema.json \
	docs/predict.md docs/profile.md docs/spill.svg docs/study.md docs/usage.md docs/window.svg

.PHONY: causes-page readme-plot
causes-page: tests/doctor/causes-page$(EXEEXT)
	tests/doctor/causes-page$(EXEEXT) >$(srcdir)/docs/causes.md

readme-plot: apertest$(EXEEXT)
	./apertest report $(srcdir)/tests/bench/windows.json --plot=window \
		-o $(srcdir)/docs/window.svg
