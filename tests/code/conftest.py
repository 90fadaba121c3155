import pytest

SHOP = {
    "shop/__init__.py": "from shop.billing import charge\n",
    "shop/billing.py": (
        "from shop.rates import convert\n\n\n"
        "def charge(card, amount):\n"
        "    if card.expired:\n"
        '        raise ValueError("the card was declined by its issuer")\n'
        "    return convert(amount)\n\n\n"
        "def refund(payment):\n"
        "    return -payment.amount\n"
    ),
    "shop/rates.py": "def convert(amount):\n    return amount * exchange_rate()\n",
    "shop/cart.py": (
        "from shop import charge\n\n\n"
        "class Cart:\n"
        "    def total(self):\n"
        "        return sum(self.prices)\n\n"
        "    def checkout(self, card):\n"
        "        # we charge the card here\n"
        '        return charge(card, self.total(), "charge")\n'
    ),
    "shop/battery.py": "def plug_in(phone):\n    phone.charge()\n",
    "tests/test_billing.py": "from shop.billing import refund\ndef test_refund():\n    refund(1)\n",
    "docs/shipping.md": "# Shipping\n\nParcels leave the warehouse within two days.\n",
}


@pytest.fixture
def shop(repo):
    repo.commit(SHOP, "Open the shop")
    return repo
