from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject


def _names(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
            for key, value in entries.items()
        }
    )


def write_pdf(path, *pages):
    """Each page is a list of lines."""
    writer = PdfWriter()
    for lines in pages:
        page, content = writer.add_blank_page(600, 800), ContentStream(None, writer)
        page[NameObject("/Resources")] = _names(
            Font=_names(F=_names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica"))
        )
        content.set_data(
            ("BT /F 10 Tf 14 TL 40 760 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET").encode()
        )
        page.replace_contents(content)
    writer.write(path)
    return path
