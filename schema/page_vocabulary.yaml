# The labels of a web page's elements, which a page's world knows beside those of vocabulary.yaml.
element: {}
control: {parent: element, synonyms: [interactive element]}
button: {parent: control}
link: {parent: control, synonyms: [hyperlink]}
tab: {parent: control}
menu item: {parent: control}
option: {parent: control, synonyms: [list option]}
field: {parent: control, synonyms: [input, input field, form field]}
text box: {parent: field, synonyms: [textbox, text field, text input, text area, textarea]}
checkbox: {parent: field, synonyms: [check box, tick box]}
radio button: {parent: field, synonyms: [radio]}
dropdown: {parent: field, synonyms: [drop down, select box, combo box, combobox]}
slider: {parent: field}
switch: {parent: field, synonyms: [toggle]}

text: {parent: element}
heading: {parent: text, synonyms: [title, headline]}
paragraph: {parent: text}
label: {parent: text, synonyms: [caption]}
image: {parent: element, synonyms: [icon, photo]}
video: {parent: element}
progress bar: {parent: element}

box: {parent: element, synonyms: [panel, div]}
frame: {parent: element, synonyms: [iframe]}
form: {parent: element}
dialog: {parent: element, synonyms: [modal, dialog box]}
alert: {parent: element, synonyms: [alert message]}
tooltip: {parent: element}
menu: {parent: element}
navigation: {parent: element, synonyms: [nav, navbar, nav bar, navigation bar]}
header: {parent: element}
footer: {parent: element}
sidebar: {parent: element, synonyms: [side bar]}
main area: {parent: element}
list: {parent: element}
list item: {parent: element}
table: {parent: element}
table row: {parent: element}
cell: {parent: element}
