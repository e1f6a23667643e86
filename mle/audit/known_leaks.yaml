# Leaks that are known from past competitions. An entry is reported only if its check holds on the actual files,
# whatever their folder is called. docs/leaks.md says how to add your own.
- name: giver named only after a gift
  competition: random-acts-of-pizza
  detail: The giver's name was recorded only for requests that were granted.
  check: {test: filled_means, column: giver_username_if_known, label: true, empty: [N/A]}

- name: training days run into the forecast
  competition: covid19-global-forecasting
  detail: The training file was refreshed daily, so it came to cover the first days of the test.
  check: {test: same_key, columns: [Province_State, Country_Region, Date]}

- name: one outcome for a group on a day
  competition: predicting-red-hat-business-value
  detail: All activities of one group on one day have the same outcome, and groups are on both sides.
  check: {test: same_key, columns: [group_1, date]}

- name: length of the call
  competition: bank marketing (UCI), and competitions made from it
  detail: The call's duration is known only once the call, and so the outcome, is over.
  check: {test: predicts, column: duration, beside: [poutcome, pdays, campaign], at_least: 0.08}
